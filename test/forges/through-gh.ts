import { expect, test } from 'vitest';
import { githubApi } from '../support/github-api.ts';
import { sandbox } from '../support/sandbox.ts';
import { testAnyForge } from './any-forge.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from './context.ts';

/** GitHub's tests, with the real gh at this path, or with the double. */
export function testThroughGh(gh) {
  testAnyForge((box) => githubApi(box, { gh }));

  async function start(changes) {
    const box = sandbox();
    const server = await githubApi(box, { gh });
    pushBranch(box, REQUEST.head);
    return { box, server, forge: await forgeIn(box, changes) };
  }

  test('a failed job gives its log up to the error, and every page of a list is read', async () => {
    const { server, forge } = await start({ env: { GH_FORCE_TTY: '1', CLICOLOR_FORCE: '1', GH_DEBUG: 'api' } });
    server.add({ head: REQUEST.head });
    for (let index = 0; index < 100; index++)
      server.checkRuns.push({ commit: server.git('rev-parse', REQUEST.head), name: 'fine', conclusion: 'success' });
    const lines = [
      ...Array(60_000).fill('installing'),
      '\x1b[31mexpected 2\x1b[0m',
      '##[error]Exit code 1.',
      'Cleaning up',
    ];
    server.checkRun(1, { log: lines.map((line) => `2026-01-01T00:00:00.1234567Z ${line}\r\n`).join('') });
    server.checkRun(1, { name: 'old', conclusion: 'timed_out', summary: 'Too slow.' });
    const comments = Array.from({ length: 51 }, (_, line) => ({ path: 'a', line, body: 'Hm.', resolved: line < 50 }));
    server.review(1, { author: null, comments });
    expect((await forge.api.feedback(1)).map(({ source, text }) => [source, text])).toEqual([
      ['CI: test (failure)', `${'installing\n'.repeat(58)}expected 2\n##[error]Exit code 1.`],
      ['CI: old (timed_out)', 'Too slow.'],
      ['someone on a:50', 'Hm.'],
    ]);

    const refusal = [200, { data: null, errors: [{ message: 'Resource not accessible' }] }];
    server.intercept = ({ path }, proceed) => (path === '/graphql' ? refusal : proceed());
    expect(await failureOf(forge.api.feedback(1))).toContain('Resource not accessible');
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
