import { expect, test } from 'vitest';
import { addressOf } from '../../src/forges/address.ts';
import { testBox } from '../support/box.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { listen } from '../support/stand-in-forge.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from './context.ts';

test.each([
  ['https://user:secret@Git.Example:3000/sub/path/team/app.git/', 'https://git.example:3000/sub/path', 'team/app'],
  ['http://[::1]:3000/team/app', 'http://[::1]:3000', 'team/app'],
  ['ssh://git@git.example:2222/team/app.js.git', 'https://git.example', 'team/app.js'],
  ['git@Git.Example:team/app.git', 'https://git.example', 'team/app'],
  ['git.example:/1234/app', 'https://git.example', '1234/app'],
  ['https://github.com@git.example/app', 'https://git.example', null],
  ['/srv/a:b/team/app.git', null, 'team/app'],
  ['file:///srv/team/app.git', null, 'team/app'],
])('%s is read as a site and a repository', (url, site, repository) => {
  expect(addressOf(url)).toMatchObject({ site, repository });
});

test('github.com, GH_HOST and an ssh alias of either go to gh with that host', async () => {
  const box = testBox({ env: { GH_HOST: 'code.example' } });
  box.program('gh', 'echo "$*" >&2; exit 1');
  box.program(
    'ssh',
    'case $2 in work|github.com-home) echo hostname ssh.github.com;; job) echo hostname code.example;; *) echo hostname jump.example;; esac',
  );
  for (const [baseUrl, host] of [
    ['https://www.github.com/team/app', 'github.com'],
    ['git@work:team/app.git', 'github.com'],
    ['git@github.com-home:team/app.git', 'github.com'],
    ['job:team/app', 'code.example'],
    ['ssh://git@code.example:2222/team/app', 'code.example'],
  ]) {
    const forge = await forgeIn(box, { baseUrl });
    expect(await failureOf(forge.api.read(1))).toContain(`--hostname ${host} --include --method GET repos/team/app\n`);
  }
});

test('another host is asked without a token whether it is Gitea or Forgejo, also under a sub-path', async () => {
  const box = testBox();
  const server = await giteaApi(box);
  pushBranch(box, REQUEST.head);
  server.intercept = (request) => server.answer({ ...request, path: request.path.replace(/^\/git/, '') });
  const remote = { baseUrl: `${server.url.replace('//', '//user:secret@')}/git/team/app.git`, kind: null, url: null };
  expect((await forgeIn(box, remote)).name).toBe('Gitea');
  expect(server.requests).toMatchObject([{ path: '/git/api/v1/version', authorization: undefined }]);

  server.version = '11.0.1+gitea-1.22.0';
  const forge = await forgeIn(box, { ...remote, env: { GITEA_TOKEN: 'other', FORGEJO_TOKEN: server.token } });
  expect([forge.name, (await forge.open(REQUEST)).number]).toEqual(['Forgejo', 1]);
});

test('an unknown host gets no token: it is an error, or left to a login that gh has for it', async () => {
  const box = testBox({ env: { GITEA_TOKEN: 'secret', GH_ENTERPRISE_TOKEN: 'secret', GH_TOKEN: 'secret' } });
  const tokens = [];
  const url = await listen(({ headers }, response) => tokens.push(headers.authorization) && response.end('<html>'));
  const baseUrl = `${url.replace('//', '//user:secret@')}/team/app`;
  expect(await failureOf(forgeIn(box, { baseUrl }))).toBe(
    `klique cannot tell which forge ${url}/team/app is on.\nSet "pr_command" in the config, or "forge" and "forge_url".`,
  );
  box.program('gh', 'echo "tokens: [$GH_ENTERPRISE_TOKEN$GH_TOKEN]" >&2; exit 4');
  expect(await failureOf((await forgeIn(box, { baseUrl })).open(REQUEST))).toMatch(/tokens: \[\].*"pr_command"/s);
  expect(tokens).toEqual([undefined, undefined]);
});

test("a repository's config cannot send the token to another host than the remote's", async () => {
  const box = testBox();
  const server = await giteaApi(box);
  const fromRepo = (baseUrl) => forgeIn(box, { baseUrl, isUrlFromRepo: true });
  expect(await failureOf(fromRepo('git@git.example:team/app'))).toContain('move "forge_url" to your own config');
  expect(server.requests).toEqual([]);
  expect(await (await fromRepo('git@127.0.0.1:team/app')).api.find('none')).toBeNull();
});

test('pr_command opens, and has an API only when the config names the forge', async () => {
  const box = testBox();
  const server = await giteaApi(box);
  const command = 'echo https://forge.example/pulls/9';
  expect((await forgeIn(box, { command, kind: null })).api).toBeNull();
  const forge = await forgeIn(box, { command });
  server.add({ head: 'theirs' });
  expect(await forge.open({ ...REQUEST, head: 'theirs' })).toMatchObject({ number: 1, wasOpen: true });
  expect(await forge.open(REQUEST)).toMatchObject({ number: 9 });
  expect(server.pulls).toHaveLength(1);
});
