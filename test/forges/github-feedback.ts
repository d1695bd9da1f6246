import { expect, test, vi } from 'vitest';
import { testBox } from '../support/box.ts';
import { failureOf, forgeIn, namesIn, pushBranch, REQUEST, saidIn } from './context.ts';

/** What only GitHub does with checks, threads and stacked pull requests. */
export function testGitHubFeedback(serve) {
  async function start(changes) {
    const box = testBox();
    const server = await serve(box);
    pushBranch(box, REQUEST.head);
    server.add({ head: REQUEST.head });
    const { api } = await forgeIn(box, changes);
    return { box, server, api, names: async (number = 1) => namesIn((await api.look(number)).ci) };
  }

  test('only the newest run of a check counts, for each workflow and event', async () => {
    const { server, names } = await start();
    server.checkRun(1, { name: 'title', conclusion: 'success', startedAt: '2026-02-01T00:00:00Z' });
    server.checkRun(1, { name: 'title' });
    server.checkRun(1, { name: 'title', workflow: 'Other' });
    server.checkRun(1, { name: 'test', event: 'push' });
    server.checkRun(1, { name: 'test', conclusion: 'success' });
    server.checkRun(1, { name: 'queued' });
    server.checkRun(1, { name: 'queued', conclusion: null, startedAt: null });
    expect(await names()).toEqual({
      passed: ['CI / title'],
      pending: ['CI / queued'],
      failed: ['Other / title (failure)', 'CI / test (failure)'],
    });
  });

  test('a cancelled job has failed only when no other has, and one that needs action has', async () => {
    const { server, names } = await start();
    server.checkRun(1, { name: 'hangs', conclusion: 'cancelled' });
    server.checkRun(1, { name: 'slow', conclusion: null });
    server.checkRun(1, { name: 'docs', conclusion: 'skipped' });
    const others = { passed: ['CI / docs'], pending: ['CI / slow'] };
    expect(await names()).toEqual({ ...others, failed: ['CI / hangs (cancelled)'] });
    server.checkRun(1, { name: 'licence', workflow: null, conclusion: 'action_required' });
    expect(await names()).toEqual({ ...others, failed: ['licence (action_required)'] });
  });

  test('a token that may not read checks or rights still gets the statuses and the comments', async () => {
    const { server, api, names } = await start();
    server.checkRun(1);
    server.comment(1, { author: 'writer', body: 'Why?' });
    server.withheld = ['checks', 'permissions'];
    const { ci, conversations } = await api.look(1);
    expect([ci, saidIn(conversations)]).toEqual([null, [['other: Why?']]]);

    server.status(1, { name: 'lint' });
    const statuses = { passed: [], pending: [], failed: ['lint (failure)'], isPartial: true };
    expect(await names()).toEqual(statuses);
    server.withheld = ['rollup'];
    expect([await names(), namesIn(await api.ciOf(REQUEST.head))]).toEqual([statuses, statuses]);
    server.withheld = ['rollup', 'statuses'];
    expect(await api.look(1)).toMatchObject({ ci: null, conversations });
    expect(await failureOf(api.look(2))).toContain('Could not resolve to a PullRequest');
  });

  test("a job's log is read after a rate limit", async () => {
    const onLimit = vi.fn();
    const { server, api } = await start({ onLimit });
    server.checkRun(1, { log: 'expected 2\n' });
    const [failure] = (await api.look(1)).ci.failed;
    server.intercept = ({ path }, proceed) => {
      if (path.endsWith('/logs') && onLimit.mock.calls.length === 0) server.rateLimit(1);
      return proceed();
    };
    expect(await failure.readOutput()).toBe('expected 2');
    expect(onLimit).toHaveBeenCalledOnce();
  });

  test("a reply goes into its thread, or beside it while the person's own review is unsent", async () => {
    const { server, api } = await start();
    server.thread(1, { author: 'writer', path: 'one.txt', line: 2, body: 'Rename it.' });
    const [{ id, messages }] = (await api.look(1)).conversations;
    await api.reply(1, { conversation: id, key: 'a', body: 'Done.' });
    server.review(1, { author: server.login, verdict: 'pending' });
    await api.reply(1, { conversation: id, key: 'b', body: 'Again.' });
    await api.reply(1, { conversation: 'deleted', key: 'c', body: 'Late.' });
    expect(server.commentsOn(1).slice(1)).toEqual([
      { author: 'team', path: 'one.txt', body: '<!-- klique reply a -->\n\nDone.' },
      { author: 'team', body: `<!-- klique reply b -->\n\nIn reply to ${messages[0].url}\n\nAgain.` },
      { author: 'team', body: '<!-- klique reply c -->\n\nLate.' },
    ]);
    await expect(api.reply(1, { conversation: id, key: 'a --> b', body: '' })).rejects.toThrow('key may not be');
  });

  test("deleting a merged branch as gh does closes what is on top for good, unlike GitHub's setting", async () => {
    const { box, server, api } = await start();
    for (const [head, base] of [
      ['two', REQUEST.head],
      ['three', 'two'],
    ]) {
      pushBranch(box, head, { from: base });
      server.add({ head, base });
    }
    server.merge(1, { deleteBranch: 'setting' });
    expect(await api.read(2)).toMatchObject({ state: 'open', base: 'main' });
    server.stacked = [3];
    expect(await failureOf(api.edit(3, { base: 'main' }))).toContain('HTTP 422');

    server.merge(2, { deleteBranch: true });
    expect(server.git('log', '--format=%s', '-2', 'main')).toBe('By hand (#2)\nBy hand (#1)');
    expect((await api.look(3)).pr).toMatchObject({ state: 'closed', base: 'two' });
    expect(await failureOf(api.edit(3, { base: 'main' }))).toContain('base branch of a closed pull request');
    expect(await failureOf(api.edit(3, { state: 'open' }))).toContain('has been deleted');
  });

  test("a workflow for one base starts on a push, but not on a change of base or for a workflow's token", async () => {
    const { box, server, api, names } = await start();
    pushBranch(box, 'two', { from: REQUEST.head });
    server.add({ head: 'two', base: REQUEST.head });
    server.onPullRequest(() => ({ conclusion: 'success' }), { branches: ['main'] });
    pushBranch(box, 'two');
    await api.edit(2, { base: 'main' });
    expect((await names(2)).passed).toEqual([]);
    const pushAgain = (message) => {
      const commit = box.git('commit-tree', '-p', 'two', '-m', message, 'two^{tree}');
      box.git('push', '-q', '--force', 'origin', `${commit}:refs/heads/two`);
    };
    pushAgain('As the person');
    expect((await names(2)).passed).toEqual(['CI / test']);
    server.isActionsToken = true;
    pushAgain('As a workflow');
    expect((await names(2)).passed).toEqual([]);
  });
}
