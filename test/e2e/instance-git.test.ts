import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { giteaApi } from '../support/gitea-api.ts';
import { githubApi } from '../support/github-api.ts';
import { hasLines, instanceNamed, instances, linesOf, listening, make, pidOf } from '../support/instances.ts';
import { isAlive } from '../support/until.ts';

function withRemote(box) {
  const remote = join(box.root, 'remote.git');
  box.git('init', '-q', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('push', '-q', 'origin', 'main');
  return (...args) => box.git('-C', remote, ...args);
}

function branchesOf(git) {
  return git('for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
}

async function killAndRecover(box, title) {
  const { stdout } = await box.expectExit(0, 'kill', title);
  await box.expectExit(0, 'recover', /klique recover (\w+)/.exec(stdout)[1], '--branch', `back-${title}`);
  return stdout;
}

test('pause commits and frees the branch, and resume takes up what the person did to it', async () => {
  const box = listening({ config: { setup: ['touch installed'] } });
  const instance = await make(box, 'idea');
  const { worktree, branch } = instance;
  const pid = await pidOf(box, instance);
  box.write(join(worktree, 'idea.txt'), 'idea\n');

  box.hook('pre-commit', 'echo "lint says no"; exit 1');
  expect((await box.expectExit(1, 'instance', 'pause', 'idea')).stderr).toContain('lint says no');
  expect([isAlive(pid), box.read(join(worktree, 'idea.txt')), box.commits(branch)]).toEqual([true, 'idea\n', []]);

  box.hook('pre-commit', 'exit 0');
  await box.expectExit(0, 'instance', 'pause', 'idea');
  expect([isAlive(pid), box.commits(branch), box.filesOf(branch)]).toEqual([false, ['idea (paused)'], ['idea.txt']]);
  expect((await box.status()).instances).toMatchObject([{ status: 'paused', added: 1, removed: 0 }]);
  await box.expectExit(1, 'instance', 'pause', 'idea');
  await box.expectExit(1, 'send', 'idea', 'hello');

  box.git('switch', '-q', branch);
  box.write('mine.txt', 'mine\n');
  box.commitAll('Mine');
  box.git('-C', worktree, 'commit', '-q', '--allow-empty', '-m', 'Made while paused');
  expect((await box.expectExit(1, 'instance', 'resume', 'idea')).stderr).toContain(`is checked out in ${box.repo}`);
  expect((await instanceNamed(box, 'idea')).status).toBe('paused');

  box.git('switch', '-q', 'main');
  await box.expectExit(0, 'instance', 'resume', 'idea');
  await pidOf(box, instance);
  expect(box.git('-C', worktree, 'status', '--porcelain', '--branch')).toBe(`## ${branch}\n?? installed`);
  expect(box.read(join(worktree, 'mine.txt'))).toBe('mine\n');
  expect(box.git('log', '--format=%s', '--glob=refs/klique/saved')).toContain('Made while paused');
});

test('push commits, says when there is no remote or the remote refuses, and names a branch that the agent moved to', async () => {
  const box = listening();
  const { worktree, branch } = await make(box, 'ship');
  box.write(join(worktree, 'one.txt'), 'one\n');
  expect((await box.expectExit(0, 'instance', 'push', 'ship', '-m', ' ')).stdout).toContain('no remote');
  expect((await box.expectExit(1, 'instance', 'pr', 'ship')).stderr).toContain('no remote');

  const remote = withRemote(box);
  box.write('../remote.git/hooks/pre-receive', '#!/bin/sh\necho "frozen today"; test -e "$BOX/marks/thawed"\n');
  box.write(join(worktree, 'two.txt'), 'two\n');
  expect((await box.expectExit(1, 'instance', 'push', 'ship', '-m', '# two')).stderr).toContain('frozen today');
  expect(box.commits(branch)).toEqual(['ship', '# two']);
  box.mark('thawed');
  await box.expectExit(0, 'instance', 'push', 'ship');
  expect(remote('rev-parse', branch)).toBe(box.git('rev-parse', branch));

  box.git('branch', 'release');
  box.git('-C', worktree, 'switch', '-q', 'release');
  expect((await box.expectExit(1, 'instance', 'push', 'ship')).stderr).toContain('to the branch release');
  expect(branchesOf(remote)).toEqual([branch, 'main']);
  await box.expectExit(0, 'instance', 'push', 'ship');
  expect(branchesOf(remote)).toEqual([branch, 'main', 'release']);
  await box.expectExit(0, 'kill', 'ship');
  expect(branchesOf((...args) => box.git(...args))).toEqual([branch, 'main', 'release']);
});

test("a repository's pr_command needs consent, gets the title as text, and runs once even if it prints no URL", async () => {
  const command =
    'printf "%s\\n" "$KLIQUE_PR_TITLE" "$KLIQUE_PR_HEAD" "$KLIQUE_PR_BASE" | cat - "$KLIQUE_PR_BODY_FILE" >> "$BOX/prs"';
  const box = listening({ files: { '.klique/config.json': JSON.stringify({ pr_command: command }) } });
  const remote = withRemote(box);
  const { worktree, branch } = await make(box, 'offer', '--base', 'origin/main');
  expect((await box.expectExit(1, 'instance', 'pr', 'offer', '--yes')).stderr).toContain('no commit beyond');
  box.write(join(worktree, 'one.txt'), 'one\n');
  expect((await box.expectExit(1, 'instance', 'pr', 'offer')).stderr).toContain('add --yes');
  expect(branchesOf(remote)).toEqual(['main']);

  const title = '"$(touch ran)" `id`';
  await box.expectExit(0, 'instance', 'pr', 'offer', '--yes', '-m', title);
  box.write(join(worktree, 'two.txt'), 'two\n');
  await box.expectExit(0, 'instance', 'pr', 'offer', '--yes');
  expect(linesOf(box, 'prs')).toEqual([title, branch, 'main', `- ${title}`]);
  expect(remote('log', '-1', '--format=%s', branch)).toBe('offer');
});

test('gh opens one pull request: a failure can be retried, and one that exists is taken over', async () => {
  const box = listening({ files: { '.github/pull_request_template.md': '- [ ] Tested\n' } });
  const forge = await githubApi(box);
  for (const title of ['mine', 'theirs']) box.write(join((await make(box, title)).worktree, 'one.txt'), 'one\n');
  const { stderr } = await box.kliqueWith({ env: { GH_TOKEN: '' } }, 'instance', 'pr', 'mine');
  expect(stderr).toMatch(/The branch is pushed, but.*Run "gh auth login"/s);

  for (const { stdout } of await Promise.all([1, 2].map(() => box.expectExit(0, 'instance', 'pr', 'mine'))))
    expect(stdout).toContain('https://github.com/team/app/pull/1');
  const body = expect.stringMatching(/- mine\n.*- \[ \] Tested/s);
  expect(forge.pulls).toMatchObject([{ title: 'mine', head: 'klique/mine', base: 'main', body }]);

  forge.add({ head: 'klique/theirs' });
  expect((await box.expectExit(0, 'instance', 'pr', 'theirs')).stdout).toContain('Its pull request is');
  expect((await instances(box)).map(({ pr_url }) => pr_url)).toEqual(forge.pulls.map((pull) => forge.urlOf(pull)));
});

test('push_remote and pr_remote open a pull request from a fork', async () => {
  const box = listening({ config: { push_remote: 'fork', pr_remote: 'origin' } });
  const forge = await giteaApi(box);
  box.write(join((await make(box, 'gift', '--base', 'origin/main')).worktree, 'one.txt'), 'one\n');
  expect((await box.expectExit(2, 'instance', 'pr', 'gift')).stderr).toContain('"push_remote" is "fork"');
  forge.addRepository('contributor/app', 'fork');
  await box.expectExit(0, 'instance', 'pr', 'gift');
  expect(forge.pulls).toMatchObject([{ source: 'contributor/app', head: 'klique/gift', base: 'main' }]);
});

test('a pr_command that outlives the engine is waited for, and not run again', async () => {
  const command =
    '. "$BOX/library.sh"; echo ran >> "$BOX/prs"; mark opening; await go; echo https://forge.example/pull/5';
  const box = listening({ config: { pr_command: command } });
  withRemote(box);
  box.write(join((await make(box, 'slow')).worktree, 'one.txt'), 'one\n');
  const first = box.klique('instance', 'pr', 'slow');
  await box.marked('opening');
  await box.killEngine();
  await first;
  const second = box.expectExit(0, 'instance', 'pr', 'slow');
  await box.until('the wait for the lock', async () => /Waiting up to/.test((await instanceNamed(box, 'slow')).detail));
  box.mark('go');
  expect((await second).stdout).toContain('Opened https://forge.example/pull/5');
  expect(linesOf(box, 'prs')).toEqual(['ran']);
});

test("kill ends an agent that ignores SIGTERM, saves all its work, and leaves the person's checkout alone", async () => {
  const box = listening();
  box.write('README.md', 'my own edit\n');
  box.write('staged.txt', 'staged\n');
  box.git('add', 'staged.txt');
  const checkout = () => [box.git('status', '--porcelain', '--branch'), box.git('diff', 'HEAD')];
  const before = checkout();
  const instance = await make(box, 'stubborn');
  const work = 'echo a > a.txt; git add a.txt; git commit -qm Own; echo b > b.txt';
  const daemon = 'setsid sh -c ". $BOX/library.sh; mark daemon; hang" &';
  await box.expectExit(0, 'send', 'stubborn', `do ${work}; trap "" TERM HUP; ${daemon} mark deaf; hang`);
  const pids = [await box.marked('deaf'), await box.marked('daemon')];

  box.hook('pre-commit', 'exit 1');
  expect(await killAndRecover(box, 'stubborn')).toContain('The branch klique/stubborn stays');
  expect(pids.filter(isAlive)).toEqual([]);
  expect(box.git('diff', '--name-only', 'main', 'back-stubborn')).toBe('a.txt\nb.txt');
  expect(box.commits(instance.branch)).toEqual(['Own']);
  expect(existsSync(instance.worktree)).toBe(false);
  expect(checkout()).toEqual(before);
});

test('kill works during a set-up that hangs and on a deleted worktree, and keeps a nested repository', async () => {
  const box = listening({ config: { setup: ['echo $$ >> "$BOX/set-up"; . "$BOX/library.sh"; await go'] } });
  const making = box.klique('new', 'hangs');
  const [pid] = await hasLines(box, 'set-up', 1);
  await box.expectExit(0, 'kill', 'hangs');
  expect([(await making).code, isAlive(pid), linesOf(box, 'starts')]).toEqual([1, false, []]);
  box.mark('go');

  rmSync((await make(box, 'deleted')).worktree, { recursive: true });
  await box.expectExit(0, 'kill', 'deleted');
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');

  const { worktree, branch } = await make(box, 'nested');
  box.write(join(worktree, 'inner/deep.txt'), 'deep\n');
  box.write(join(worktree, 'outer.txt'), 'outer\n');
  box.git('init', '-q', join(worktree, 'inner'));
  expect(await killAndRecover(box, 'nested')).toContain(`${worktree} stays`);
  expect(box.read(join(worktree, 'inner/deep.txt'))).toBe('deep\n');
  expect(box.filesOf('back-nested')).toEqual(['outer.txt']);
  box.git('switch', '-q', branch);
  expect(await instances(box)).toEqual([]);
});
