import { expect, test } from 'vitest';
import { failureRemark } from '../../src/forges/remarks.ts';
import { testBox } from '../support/box.ts';
import { testAnyForge } from './any-forge.ts';
import { failureOf, forgeIn, pushBranch, REQUEST, saidIn } from './context.ts';
import { testGitHubFeedback } from './github-feedback.ts';
import { testRateLimits } from './rate-limits.ts';

/** GitHub's tests. `serve(box)` gives the stand-in, behind the real gh or the double. */
export function testThroughGh(serve) {
  testAnyForge(serve);
  testGitHubFeedback(serve);
  testRateLimits(serve);

  async function start(changes) {
    const box = testBox();
    const server = await serve(box);
    pushBranch(box, REQUEST.head);
    return { box, server, forge: await forgeIn(box, changes) };
  }

  test('a failed job gives its log up to the error, and every page of a list is read', async () => {
    const { server, forge } = await start({ env: { GH_FORCE_TTY: '1', CLICOLOR_FORCE: '1', GH_DEBUG: 'api' } });
    server.add({ head: REQUEST.head });
    const commit = server.commitOf(1);
    for (let index = 0; index < 100; index++) server.checkRun(commit, { name: `fine ${index}`, conclusion: 'success' });
    const lines = [
      ...Array(60_000).fill('installing'),
      '\x1b[31mexpected 2\x1b[0m',
      '##[error]Exit code 1.',
      'Cleaning up',
    ];
    server.checkRun(1, { log: lines.map((line) => `2026-01-01T00:00:00.1234567Z ${line}\r\n`).join('') });
    server.checkRun(1, { name: 'old', workflow: null, conclusion: 'timed_out', summary: 'Too slow.' });
    const many = (make) => Array.from({ length: 101 }, (_, index) => make(index));
    const comments = many((line) => ({ path: 'a', line, body: 'Hm.', resolved: line < 100, outdated: true }));
    server.review(1, { author: null, comments });
    many((index) => server.followUp(1, { author: 'lint[bot]', path: 'a', line: 100, body: `No ${index}` }));
    many((index) => server.comment(1, { author: 'writer', body: `Comment ${index}`, minimised: index < 100 }));
    many((index) => server.review(1, { author: 'writer', body: index < 100 ? '' : 'Last review' }));
    const { ci, conversations } = await forge.api.look(1);
    expect(ci.passed).toHaveLength(100);
    expect((await Promise.all(ci.failed.map(failureRemark))).map(({ source, text }) => [source, text])).toEqual([
      ['CI: CI / test (failure)', `${'installing\n'.repeat(58)}expected 2\n##[error]Exit code 1.`],
      ['CI: old (timed_out)', 'Too slow.'],
    ]);
    expect(saidIn(conversations)).toEqual([
      ['other: Hm.', ...many((index) => `bot: No ${index}`)],
      ['writer: Comment 100'],
      ['writer: Last review'],
    ]);
    expect(conversations[0].place).toEqual({ path: 'a', line: 100 });
    expect(conversations[0].messages.slice(0, 2).map(({ author }) => author)).toEqual([null, 'lint']);

    const refusal = [200, { data: null, errors: [{ message: 'Resource not accessible' }] }];
    server.intercept = ({ path }, proceed) => (path === '/graphql' ? refusal : proceed());
    expect(await failureOf(forge.api.look(1))).toContain('Resource not accessible');
  });

  test('a renamed repository, a fork in its organisation and a login that cannot share the branch all work', async () => {
    const { box, server } = await start();
    server.addRepository('team/copy', 'fork');
    pushBranch(box, 'copied', { remote: 'fork' });
    server.intercept = (request, proceed) => {
      if (request.path === '/repos/former/app') return server.answer({ ...request, path: '/repos/team/app' });
      const isRefused = request.method === 'POST' && request.body.maintainer_can_modify !== false;
      return isRefused ? [422, { errors: [{ message: "fork_collab Fork collab can't be granted" }] }] : proceed();
    };
    const urls = { baseUrl: 'git@github.com:former/app.git', pushUrl: 'ssh://git@ssh.github.com:443/team/copy' };
    const forge = await forgeIn(box, { ...urls, kind: null, url: null });
    await forge.open({ ...REQUEST, head: 'copied' });
    expect(server.pulls).toMatchObject([{ source: 'team/copy', head: 'copied' }]);
  });

  test('gh is left to name the repository of a remote that is a path', async () => {
    const { forge } = await start({ kind: null, url: null, env: { GH_REPO: 'team/app' } });
    expect(await forge.open(REQUEST)).toMatchObject({ number: 1 });
  });

  test('a gh that is not logged in is an error with the cure', async () => {
    const { forge } = await start({ env: { GH_TOKEN: '' } });
    expect(await failureOf(forge.open(REQUEST))).toMatch(/^gh is not logged in.*Run "gh auth login", then retry\.$/s);
  });
}
