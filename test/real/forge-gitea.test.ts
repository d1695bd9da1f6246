import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testAnyForge } from '../forges/any-forge.ts';
import { testAnyGitea } from '../forges/any-gitea.ts';
import { failureOf, forgeIn, pushBranch, REQUEST } from '../forges/context.ts';
import { testBox } from '../support/box.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { listening, make } from '../support/instances.ts';
import { listen } from '../support/stand-in-forge.ts';
import { realGitea } from './support/gitea.ts';

testAnyForge(realGitea);
testAnyGitea(realGitea);

test('a Gitea that wants a login for everything and gives short pages is recognised and read whole', async () => {
  const box = testBox();
  const gitea = await realGitea(box, {
    settings: '[service]\nREQUIRE_SIGNIN_VIEW = true\n[api]\nMAX_RESPONSE_ITEMS = 2',
  });
  const forge = await forgeIn(box);
  const names = ['one', 'two', 'three'];
  for (const name of names) {
    pushBranch(box, name);
    await forge.open({ ...REQUEST, head: name });
  }
  expect(await forge.api.find('one')).toMatchObject({ number: 1 });
  for (const name of names) {
    await gitea.status(1, { name });
    await gitea.review(1, { author: name, verdict: 'changes', body: 'No.' });
  }
  const { ci, conversations } = await forge.api.look(1);
  expect(ci.failed.map(({ name }) => name).sort()).toEqual(names.toSorted());
  expect(conversations.map(({ messages }) => messages[0].author)).toEqual(names);
  const visitor = await forgeIn(box, { env: { GITEA_TOKEN: '' } });
  expect(await failureOf(visitor.api.read(1))).toContain('export it as GITEA_TOKEN');
});

test('a renamed repository still answers', async () => {
  const box = testBox();
  const gitea = await realGitea(box);
  for (const branch of [REQUEST.head, 'later']) pushBranch(box, branch);
  const forge = await forgeIn(box);
  await forge.open(REQUEST);
  await gitea.call('PATCH', 'repos/team/app', { name: 'renamed' });
  expect((await forge.open({ ...REQUEST, head: 'later' })).url).toBe(`${gitea.url}/team/renamed/pulls/2`);
});

test("a private authority is trusted once the run's environment names it", async () => {
  const box = testBox();
  const server = await giteaApi(box);
  const args =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', args.split(' '), { cwd: box.repo, stdio: 'pipe' });
  const secure = createServer({ key: box.read('key'), cert: box.read('cert') });
  const url = (await listen(server.handler, null, secure)).replace('http', 'https');
  const findWith = async (env) => (await forgeIn(box, { url, env })).api.find('none');
  expect(await failureOf(findWith({}))).toContain('NODE_EXTRA_CA_CERTS');
  expect(
    await findWith({ NODE_EXTRA_CA_CERTS: join(box.repo, 'cert'), SSL_CERT_FILE: join(box.repo, 'gone') }),
  ).toBeNull();
});

test("an instance's pull request needs only a token", async () => {
  const box = listening();
  const gitea = await realGitea(box);
  box.write(join((await make(box, 'idea')).worktree, 'one.txt'), 'one\n');
  expect((await box.expectExit(0, 'instance', 'pr', 'idea')).stdout).toContain(`Opened ${gitea.url}/team/app/pulls/1`);
  expect(await gitea.pull(1)).toMatchObject({ title: 'idea', head: 'klique/idea', base: 'main' });
  await gitea.merge(1);
  expect(gitea.git('show', 'main:one.txt')).toBe('one');
});

test('merging the pull request of klique do closes its issue, and none that the issue names', async () => {
  const box = testBox({ config: { reviews: [] } });
  const gitea = await realGitea(box);
  const other = await gitea.addIssue({ title: 'Another' });
  const number = await gitea.addIssue({ title: `Slow, fixes #${other}`, body: `Closes #${other}` });
  await box.expectExit(0, 'do', `${gitea.url}/team/app/issues/${number}`, '--yes', '--open-pr');
  await gitea.merge(number + 1);
  const stateOf = async (issue) => (await gitea.call('GET', `repos/team/app/issues/${issue}`)).state;
  await gitea.until('the issue to close', async () => (await stateOf(number)) === 'closed');
  expect(await stateOf(other)).toBe('open');
});
