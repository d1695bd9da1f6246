import { describe, expect, test } from 'vitest';
import { clockTime } from '../../src/text/time.ts';
import { BRANCH } from '../support/box.ts';
import { claudeBox } from './support/claude-box.ts';
import { KEY } from './support/cli-box.ts';

const NO_REVIEWS = { reviews: [] };

function logged(box, text) {
  return box.until(`"${text}" in the log`, async () => (await box.log()).includes(text));
}

/** Claude Code heeds a subscription's headers only when it is logged in to one, so the box gets a made-up login. */
function subscribe(box) {
  delete box.env.ANTHROPIC_AUTH_TOKEN;
  const login = { accessToken: KEY, refreshToken: KEY, expiresAt: Date.now() + 1e9, subscriptionType: 'max' };
  const claudeAiOauth = { ...login, scopes: ['user:inference', 'user:profile'] };
  box.write('../home/.claude/.credentials.json', JSON.stringify({ claudeAiOauth }));
}

describe.each([
  ['tmux', []],
  ['headless', ['--headless']],
])('%s', (_, flags) => {
  test("a subscription's limit is waited out until its stated end, with no question", async () => {
    const { box, model } = await claudeBox({ config: NO_REVIEWS });
    subscribe(box);
    const resetSeconds = (Math.floor(Date.now() / 60_000) + 120) * 60;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(resetSeconds),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    model.outage = { status: 429, message: 'limit', headers };
    await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
    await logged(box, 'waits until');
    expect(await box.log()).toContain(`waits until ${clockTime(resetSeconds * 1000)}`);
    expect((await box.status()).questions).toEqual([]);

    model.outage = null;
    await box.expectExit(0, 'task', 'retry', '1');
    await box.expectExit(0, 'run');
    expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  });

  test('a refused login is not retried ten times, as Claude Code would by itself', async () => {
    const { box, model } = await claudeBox({ config: NO_REVIEWS });
    delete box.env.CLAUDE_CODE_MAX_RETRIES;
    model.outage = { status: 401, message: 'invalid key' };
    expect(await box.question('--yes', ...flags)).toMatchObject({ kind: 'error' });
    expect(model.refused).toBeLessThan(10);
  });

  test.each([408, 500, 529])('a %i is waited out', async (status) => {
    const { box, model } = await claudeBox({ config: { ...NO_REVIEWS, retry_seconds: 600 } });
    model.outage = { status, message: 'the model is down' };
    await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
    await logged(box, 'waits until');
    expect(await box.log()).toContain('stopped on an API error');
  });

  test('a connection that drops is waited out', async () => {
    const { box, model } = await claudeBox({ config: NO_REVIEWS });
    model.outage = { dropsConnection: true };
    await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
    await logged(box, 'waits until');
    expect(await box.log()).toContain('stopped on an API error');
  });

  test('a request that the API refuses for good is a question, with its message', async () => {
    const { box, model } = await claudeBox({ config: NO_REVIEWS });
    model.outage = { status: 400, message: 'no such thing' };
    const question = await box.question('--yes', ...flags);
    expect(question).toMatchObject({ kind: 'blocked', text: expect.stringContaining('no such thing') });
  });
});
