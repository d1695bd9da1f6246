import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from './context.ts';

/** What holds for every forge with an API. `serve(box)` gives a stand-in or a real server. */
export function testAnyForge(serve) {
  async function start() {
    const box = sandbox();
    const server = await serve(box);
    return { box, server, commit: pushBranch(box, REQUEST.head), forge: await forgeIn(box) };
  }

  test('a pull request is opened once with its text intact, then edited, merged and still found', async () => {
    const { box, server, commit, forge } = await start();
    const text = { title: '-f "$(touch ran)" {owner} @file ☃', body: '@/etc/hostname\n`id` \\n {repo} 😀' };
    expect(await forge.api.find(REQUEST.head)).toBeNull();
    const first = await forge.open({ ...REQUEST, ...text });
    const url = expect.stringMatching(/\/team\/app\/pulls?\/1$/);
    expect(first).toEqual({ ...text, number: 1, url, state: 'open', base: 'main', headCommit: commit });
    expect(await forge.open(REQUEST)).toEqual({ ...first, wasOpen: true });

    const head = 'klique/two#&+%';
    pushBranch(box, head, { from: REQUEST.head });
    const stacked = await forge.open({ ...REQUEST, head, base: REQUEST.head, draft: true });
    expect(stacked).toMatchObject({ number: 2, title: REQUEST.title, base: REQUEST.head });
    expect([(await server.pull(1)).draft, (await server.pull(2)).draft]).toEqual([false, true]);
    await forge.api.edit(2, { base: 'main' });
    expect(await forge.api.read(2)).toMatchObject({ base: 'main', body: REQUEST.body });
    await forge.api.edit(2, { body: 'Now why.' });
    expect(await forge.open({ ...REQUEST, head, base: REQUEST.head })).toMatchObject({
      number: 2,
      base: 'main',
      body: 'Now why.',
    });

    await server.merge(1, { deleteBranch: true });
    expect(await forge.api.find(REQUEST.head)).toEqual({ ...first, state: 'merged' });
    await server.close(2);
    expect(await forge.api.find(head)).toMatchObject({ number: 2, state: 'closed' });
  });

  test("a fork's branch is told from the repository's own of the same name", async () => {
    const { box, server, forge } = await start();
    await server.addRepository('contributor/app', 'fork');
    const commit = pushBranch(box, REQUEST.head, { remote: 'fork' });
    const forked = await forgeIn(box, { pushUrl: box.git('remote', 'get-url', 'fork') });
    expect(await forked.open(REQUEST)).toMatchObject({ number: 1, headCommit: commit });
    expect(await forge.open(REQUEST)).toMatchObject({ number: 2 });
    expect(await forked.api.find(REQUEST.head)).toMatchObject({ number: 1 });
  });

  test('feedback is the failed CI, the standing requests for changes and the unresolved threads', async () => {
    const { server, forge } = await start();
    await forge.open(REQUEST);
    expect(await forge.api.feedback(1)).toEqual([]);
    await server.status(1, { name: 'flaky' });
    await server.status(1, { name: 'flaky', state: 'success' });
    await server.status(1, { name: 'slow', state: 'pending' });
    await server.status(1, { name: 'lint', text: '2 errors', url: 'https://ci.example/7' });
    await server.review(1, { author: 'content', verdict: 'changes', body: 'No.' });
    await server.review(1, { author: 'content', verdict: 'approve', body: 'Yes.' });
    const comments = [
      { path: 'one.txt', line: 2, body: 'Rename\u202e it.' },
      { path: 'one.txt', line: 2, body: 'To "count".' },
      { path: 'one.txt', line: 4, body: 'Settled.', resolved: true },
      { path: 'one.txt', line: 4, body: 'Thanks.' },
    ];
    await server.review(1, { verdict: 'changes', body: 'It needs a test.', comments });
    await server.review(1, { body: 'Just a thought.' });
    const url = expect.stringContaining('/team/app/pull');
    expect(await forge.api.feedback(1)).toEqual([
      { source: 'CI: lint (failure)', text: '2 errors', url: 'https://ci.example/7' },
      { source: 'reviewer requests changes', text: 'It needs a test.', url },
      { source: 'reviewer on one.txt:2', text: 'Rename\\u202e it.\n\nreviewer replied: To "count".', url },
    ]);
  });

  test('a bad token and a branch that is not there are errors that say so', async () => {
    const { box, forge } = await start();
    expect(await failureOf(forge.open({ ...REQUEST, base: 'nowhere' }))).toMatch(/refused POST .*HTTP (404|422)/);
    const stranger = await forgeIn(box, { env: { GITEA_TOKEN: 'wrong-secret', GH_TOKEN: 'wrong-secret' } });
    const message = await failureOf(stranger.open(REQUEST));
    expect(message).toMatch(/HTTP 401.*\n.*(GITEA|GH)_TOKEN/);
    expect(message).not.toContain('wrong-secret');
    expect(await failureOf(stranger.api.checkLogin())).toContain('HTTP 401');
    await expect(forge.api.checkLogin()).resolves.toBeUndefined();
  });
}
