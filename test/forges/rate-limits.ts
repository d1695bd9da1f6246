import { expect, onTestFinished, test, vi } from 'vitest';
import { testBox } from '../support/box.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from './context.ts';

/** What holds for every stand-in that can refuse for a rate limit. */
export function testRateLimits(serve) {
  async function start() {
    const box = testBox();
    const server = await serve(box);
    pushBranch(box, REQUEST.head);
    server.add({ head: REQUEST.head });
    return { box, server };
  }

  test('a rate limit is waited out for as long as it says, or longer each time, for two hours at most', async () => {
    const { box, server } = await start();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2026, 0, 1) });
    onTestFinished(() => vi.useRealTimers());
    const waits = [];
    const onLimit = (untilMs, why) => {
      expect(why).toMatch(/^Git(Hub|ea)'s (secondary )?rate limit$/);
      waits.push((untilMs - Date.now()) / 1000);
      vi.setSystemTime(untilMs);
    };
    const onRequest = vi.fn();
    const { api } = await forgeIn(box, { onLimit, onRequest });
    server.rateLimit(1, { seconds: 900 });
    expect(await api.read(1)).toMatchObject({ number: 1 });
    server.rateLimit(1, { seconds: 3600 });
    expect((await api.look(1)).pr.number).toBe(1);
    server.rateLimit(1, { kind: 'secondary', seconds: 30 });
    await api.edit(1, { body: 'Edited.' });
    expect([server.pull(1).body, ...waits.splice(0)]).toEqual(['Edited.', 900, 3600, 30]);

    server.rateLimit(100, { kind: 'secondary', seconds: null });
    expect(await failureOf(api.read(1))).toContain('Retry in a while.');
    expect(waits).toEqual([60, 120, 240, 480, 960, 1920]);
    expect(onRequest).toHaveBeenCalledTimes(server.requests.length);
  });

  test('the wait for a rate limit is real, and an abort ends it', async () => {
    const { box, server } = await start();
    const onLimit = vi.fn();
    const controller = new AbortController();
    const { api } = await forgeIn(box, { onLimit, abort: controller.signal });
    let sentAtMs = 0;
    server.intercept = (_request, proceed) => {
      sentAtMs = Date.now();
      return proceed();
    };
    await api.read(1);
    server.rateLimit(1, { kind: 'secondary', seconds: 2 });
    await api.read(1);
    expect(sentAtMs).toBeGreaterThanOrEqual(onLimit.mock.calls[0][0]);

    server.rateLimit(1, { seconds: 3600 });
    const reading = api.read(1);
    await box.until('the wait', () => onLimit.mock.calls.length === 2);
    controller.abort(new Error('Stopped.'));
    await expect(reading).rejects.toThrow('Stopped.');
  });

  test('without onLimit a rate limit is a failure, and is not taken for a lack of rights', async () => {
    const { box, server } = await start();
    server.comment(1, { author: 'writer', body: 'Why?' });
    const { api } = await forgeIn(box);
    server.intercept = (request, proceed) =>
      request.path.endsWith('/permission') ? server.limitAnswer(request, { seconds: 1 }) : proceed();
    expect(await failureOf(api.look(1))).toContain('Retry in a while.');
    server.intercept = (_request, proceed) => proceed();
    expect((await api.look(1)).conversations[0].messages[0].standing).toBe('writer');
  });
}
