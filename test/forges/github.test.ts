import { expect, test } from 'vitest';
import { GitHubClient } from '../../src/forges/github/client.ts';
import { testBox } from '../support/box.ts';
import { githubApi } from '../support/github-api.ts';
import { isAlive } from '../support/until.ts';
import { failureOf, forgeIn, REQUEST } from './context.ts';
import { testThroughGh } from './through-gh.ts';

testThroughGh(githubApi);

test('a missing gh is an error with the cure, and an abort ends one that hangs', async () => {
  const box = testBox();
  const controller = new AbortController();
  const forge = await forgeIn(box, { baseUrl: 'https://github.com/team/app', abort: controller.signal });
  expect(await failureOf(forge.open(REQUEST))).toMatch(/gh, which is not on PATH\.\nInstall it/);

  box.program('gh', 'mark gh; hang');
  const opening = forge.open(REQUEST);
  const pid = await box.marked('gh');
  controller.abort(new Error('Stopped.'));
  await expect(opening).rejects.toThrow('Stopped.');
  await box.until('gh to end', () => !isAlive(pid));
});

test('a login that GitHub Enterprise refuses names its host and its own variable', async () => {
  const box = testBox({ env: { GH_HOST: 'code.example' } });
  box.program('gh', 'printf "HTTP/1.1 401 Unauthorized\\n\\n{}"; exit 1');
  const forge = await forgeIn(box, { baseUrl: 'git@code.example:team/app' });
  expect(await failureOf(forge.open(REQUEST))).toMatch(/login --hostname code\.example.*GH_ENTERPRISE_TOKEN/);
});

test('a gh that holds back a log with colours is asked again', async () => {
  const box = testBox();
  box.program(
    'gh',
    'case "$*" in *--allow-escape-sequences*) echo log;; *) echo pass --allow-escape-sequences >&2; exit 1;; esac',
  );
  const context = { env: box.env, cwd: box.repo, timeoutMs: 60_000, abort: new AbortController().signal };
  expect(await new GitHubClient(context, null).logTail('logs')).toBe('log\n');
});

test('an issue that was deleted is none, and one that was transferred says so', async () => {
  const box = testBox();
  const server = await githubApi(box);
  const { api } = await forgeIn(box);
  expect(await api.readIssue(server.addIssue({ title: 'Gone', state: 'deleted' }))).toBeNull();
  const moved = server.addIssue({ title: 'Away', author: null, movedTo: 'team/other' });
  expect(await api.readIssue(moved)).toMatchObject({ state: 'moved', author: 'ghost' });
});
