import { expect, onTestFinished, test, vi } from 'vitest';
import { conversationRemark, failureRemark } from '../../src/forges/remarks.ts';
import { testBox } from '../support/box.ts';
import { failureOf, forgeIn, namesIn, pushBranch, REQUEST, saidIn } from './context.ts';

/** What holds for every forge with an API. `serve(box)` gives a stand-in or a real server. */
export function testAnyForge(serve) {
  async function start() {
    const box = testBox();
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

  async function opened() {
    const started = await start();
    const pr = await started.forge.open(REQUEST);
    return { ...started, pr, api: started.forge.api };
  }

  test('an issue is read word for word, and told from a closed one, a pull request and none', async () => {
    const { server, api, pr } = await opened();
    const text = { title: 'It crashes ☃', body: '## Steps\r\n\r\n<!-- hidden -->\n`id`', author: 'stranger' };
    const number = await server.addIssue(text);
    const url = expect.stringMatching(new RegExp(`/team/app/issues/${number}$`));
    expect(await api.readIssue(number)).toEqual({ ...text, state: 'open', url });
    const closed = await server.addIssue({ title: 'Done', state: 'closed' });
    expect(await api.readIssue(closed)).toMatchObject({ state: 'closed', body: '' });
    expect(await api.readIssue(pr.number)).toMatchObject({ state: 'pull_request', url: pr.url });
    expect(await api.readIssue(999)).toBeNull();
  });

  test('a look gives the pull request and the newest state of each check, and ciOf those of a branch', async () => {
    const { box, server, api, pr } = await opened();
    const noCi = { passed: [], pending: [], failed: [] };
    expect(await api.look(1)).toEqual({ pr, hasConflict: false, review: null, ci: noCi, conversations: [] });
    await server.status(1, { name: 'flaky' });
    await server.status(1, { name: 'flaky', state: 'success' });
    await server.status(1, { name: 'slow', state: 'pending' });
    await server.status(1, { name: 'lint', text: '2 errors', url: 'https://ci.example/7' });
    await server.status('main', { name: 'lint', state: 'error' });
    const { ci } = await api.look(1);
    expect(namesIn(ci)).toEqual({ passed: ['flaky'], pending: ['slow'], failed: ['lint (failure)'] });
    expect(await failureRemark(ci.failed[0])).toEqual({
      source: 'CI: lint (failure)',
      text: '2 errors',
      url: 'https://ci.example/7',
    });

    expect(namesIn(await api.ciOf(REQUEST.head))).toEqual(namesIn(ci));
    expect(namesIn(await api.ciOf('main'))).toEqual({ ...noCi, failed: ['lint (error)'] });
    pushBranch(box, 'odd/one#&+%');
    expect(await api.ciOf('odd/one#&+%')).toEqual(noCi);
    expect(await api.ciOf('nowhere')).toBeNull();
    await server.merge(1, { deleteBranch: true });
    expect(await api.look(1)).toMatchObject({ pr: { ...pr, state: 'merged' }, hasConflict: false });
  });

  test('a look gives what is still open, oldest first, with the standing of each author', async () => {
    const { server, api } = await opened();
    const at = (line) => ({ path: 'one.txt', line });
    await server.review(1, { author: 'writer', verdict: 'changes', body: 'Taken back.' });
    await server.review(1, { author: 'writer', verdict: 'approve', body: 'Approved.' });
    await server.dismiss(1, await server.review(1, { author: 'stranger', verdict: 'changes', body: 'Dismissed.' }));
    expect(await api.look(1)).toMatchObject({ review: 'approved', conversations: [] });

    await server.comment(1, { author: server.login, body: 'Mine.' });
    await server.thread(1, { author: 'writer', ...at(2), body: 'Rename\u202e it.' });
    const [, { id: threadId }] = (await api.look(1)).conversations;
    await server.review(1, { author: server.login, body: 'My review.' });
    await server.thread(1, { author: 'writer', ...at(4), body: 'Settled.' });
    await server.followUp(1, { author: 'stranger', ...at(4), body: 'Thanks.' });
    await server.resolve(1, at(4));
    await server.followUp(1, { author: 'stranger', ...at(2), body: 'To "count".' });
    await server.review(1, { author: 'stranger', verdict: 'changes', body: 'It needs a test.' });
    const unsent = [{ ...at(1), body: 'Unsent.' }];
    await server.review(1, { author: server.login, verdict: 'pending', body: 'Draft.', comments: unsent });
    const { review, conversations } = await api.look(1);
    expect(review).toBe('changes_requested');
    expect(saidIn(conversations)).toEqual([
      ['self: Mine.'],
      ['writer: Rename\u202e it.', 'other: To "count".'],
      ['self: My review.'],
      ['other: It needs a test.'],
    ]);
    expect(conversations[1]).toMatchObject({ id: threadId, place: at(2) });
    expect(new Set(conversations.flatMap(({ messages }) => messages.map(({ id }) => id))).size).toBe(5);
    const url = expect.stringContaining('/team/app/pull');
    expect(conversations.map(conversationRemark)).toEqual([
      { source: 'team comments', text: 'Mine.', url },
      { source: 'writer on one.txt:2', text: 'Rename\\u202e it.\n\nstranger replied: To "count".', url },
      { source: 'team comments', text: 'My review.', url },
      { source: 'stranger requests changes', text: 'It needs a test.', url },
    ]);
  });

  test('a reply is posted once for its key, and only its own login can mark one', async () => {
    const { box, server, api } = await opened();
    await server.comment(1, { author: 'writer', body: 'Why?' });
    await server.thread(1, { author: 'writer', path: 'one.txt', line: 2, body: 'Rename it.' });
    const [comment, thread] = (await api.look(1)).conversations;
    const copy = '<!-- klique reply key-1 -->\n\nNot from klique.';
    await server.comment(1, { author: 'stranger', body: copy });
    const replies = [
      { conversation: comment.id, key: 'key-1', body: 'Because.' },
      { conversation: thread.id, key: 'key', body: 'Renamed.' },
    ];
    for (const reply of replies) await api.reply(1, reply);
    const posted = (await server.commentsOn(1)).slice(3);
    expect(posted.map(({ author }) => author)).toEqual([server.login, server.login]);
    expect(posted[0].body).toBe(`<!-- klique reply key-1 -->\n\nIn reply to ${comment.messages[0].url}\n\nBecause.`);
    const link = posted[1].path ? '' : `In reply to ${thread.messages[0].url}\n\n`;
    expect(posted[1].body).toBe(`<!-- klique reply key -->\n\n${link}Renamed.`);

    const quote = `${posted[0].body.replace(/^/gm, '> ')}\n\nNot so.`;
    await server.comment(1, { author: server.login, body: quote });
    expect(saidIn((await api.look(1)).conversations)).toEqual([
      ['writer: Why?'],
      ['writer: Rename it.'],
      [`other: ${copy}`],
      [`self: ${quote}`],
    ]);
    await server.resolve(1, thread.place);
    const afterCrash = await forgeIn(box);
    for (const reply of replies) await afterCrash.api.reply(1, reply);
    expect(await server.commentsOn(1)).toHaveLength(6);
  });

  test('a conflict with the base is seen, and is gone once the branch is mended', async () => {
    const { box, api } = await opened();
    box.write('one.txt', 'other\n');
    box.commitAll('Take the same name');
    box.git('push', '-q', 'origin', 'main');
    await box.until('the conflict', async () => (await api.look(1)).hasConflict);
    const commit = pushBranch(box, REQUEST.head);
    await box.until('the new commit', async () => (await api.look(1)).pr.headCommit === commit);
    expect((await api.look(1)).hasConflict).toBe(false);
  });

  test('an idle pull request costs few requests, and rights are asked again after ten minutes', async () => {
    const { box, server } = await opened();
    await server.status(1, { state: 'success' });
    await server.comment(1, { author: 'writer', body: 'One.' });
    await server.review(1, { author: 'writer', body: 'Two.' });
    const onRequest = vi.fn();
    const { name, api } = await forgeIn(box, { onRequest });
    const costOfLook = async () => {
      onRequest.mockClear();
      await api.look(1);
      return onRequest.mock.calls.length;
    };
    const idle = name === 'GitHub' ? 1 : 4;
    expect([await costOfLook(), await costOfLook()]).toEqual([idle + 2, idle]);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10 * 60_000 });
    onTestFinished(() => vi.useRealTimers());
    expect([await costOfLook(), await costOfLook()]).toEqual([idle + 1, idle]);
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
