import { existsSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { sections } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';

const config = { reviews: [] };
const WAITS = 'work; mark working; await go; complete';
const COMMON = '"$(git rev-parse --git-common-dir)"';

function withRemote(options) {
  const box = testBox({ plan: sections(1), ...options, config: { ...config, pr_command: 'true', ...options.config } });
  for (const name of ['remote', 'other']) box.git('init', '-q', '--bare', `../${name}.git`);
  box.git('remote', 'add', 'origin', join(box.root, 'remote.git'));
  box.git('push', '-q', 'origin', 'main');
  return box;
}

test('a hook that an agent deletes or adds, and an identity that it sets, are put back on a no', async () => {
  const lines = [
    `rm ${COMMON}/hooks/pre-commit`,
    `printf '#!/bin/sh\\ntouch "$BOX/theirs"\\n' > ${COMMON}/hooks/post-commit; chmod +x ${COMMON}/hooks/post-commit`,
    'git config user.name Robot; git config --global commit.cleanup strip',
  ];
  const box = testBox({ config, agent: { implementer: `${lines.join('\n')}; work; complete` } });
  box.hook('pre-commit', 'touch "$BOX/own"');
  const { kind, text } = await box.question('--yes');
  expect(kind).toBe('changed');
  for (const line of [
    'pre-commit is gone',
    'post-commit is new',
    'user.name in .git/config is now "Robot"',
    'commit.cleanup',
  ])
    expect(text).toContain(line);
  expect(box.commits()).toEqual([]);

  await box.killEngine();
  await box.answer('no');
  await box.expectExit(0, 'run');
  expect(box.git('log', '-1', '--format=%an', BRANCH)).toBe('Test User');
  expect(['own', 'theirs'].map((name) => existsSync(join(box.root, name)))).toEqual([true, false]);
  expect(box.read('../home/.gitconfig')).not.toContain('cleanup');
});

test('a hook in the tree that the task rewrites runs only after a yes', async () => {
  const files = { '.githooks/pre-commit': '#!/bin/sh\ntrue\n' };
  const edit = `echo 'touch "$BOX/ran"' >> .githooks/pre-commit`;
  const box = testBox({ config, files, agent: { implementer: `${edit}; work; complete` } });
  box.git('config', 'core.hooksPath', '.githooks');
  expect((await box.question('--yes')).text).toContain('.githooks/pre-commit has changed');
  expect(existsSync(join(box.root, 'ran'))).toBe(false);
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(existsSync(join(box.root, 'ran'))).toBe(true);
});

test('a setting that a check changes is asked about, and putting it back by hand closes the question', async () => {
  const verify = [
    'test ! -f task-1.txt || test -f "$BOX/once" || { touch "$BOX/once"; git config core.fileMode false; }',
  ];
  const box = testBox({ config: { ...config, verify } });
  expect((await box.question('--yes')).text).toContain('core.filemode in .git/config is now "false", and was "true"');
  box.git('config', 'core.fileMode', 'true');
  await box.until('the end', () => box.runs()[0].mode === 'finished');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test("the person's everyday git asks nothing, and nor does a hook that set-up installs", async () => {
  const setup = [`printf '#!/bin/sh\\n# %s\\n' "$PWD" > ${COMMON}/hooks/pre-commit`];
  const box = withRemote({ config: { setup }, agent: { implementer: WAITS } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  box.git('switch', '-qc', 'mine');
  box.write('mine.txt', 'mine');
  box.commitAll('Mine');
  box.git('push', '-qu', 'origin', 'mine');
  box.git('remote', 'add', 'friend', join(box.root, 'other.git'));
  box.git('config', 'alias.st', 'status');
  box.git('gc', '-q');
  box.write('.git/info/exclude', '# agent runtime\n**/.claude/tasks.lock\n');
  box.mark('go');
  const { code, stdout } = await run;
  expect([code, stdout.match(/warning.*/gi)]).toEqual([0, null]);
});

test("the hooks that set-up makes in one slot are not taken for the doing of another slot's agent", async () => {
  const free = (id) => task(id, { body: 'Depends on: none' });
  const install = `test $KLIQUE_SLOT != 2 || await working
    mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; echo true > .husky/_/pre-commit; pwd > ${COMMON}/hooks/post-merge`;
  const box = testBox({
    plan: plan(free(1), free(2)),
    config: { ...config, setup: ['install'] },
    agent: { 'implementer 1': WAITS, 'implementer 2': 'mark go; work; complete' },
  });
  box.program('install', install);
  box.git('config', 'core.hooksPath', '.husky/_');
  await box.expectExit(0, 'run', '--yes', '--parallel', '2');
  expect(box.commits()).toHaveLength(2);
});

test.each([
  ['a push address', 'git remote set-url --push origin "$BOX/other.git"'],
  ['a second address', 'git remote set-url --add origin "$BOX/other.git"'],
  ['a rewrite of the address', 'git config "url.$BOX/other.git.insteadOf" "$BOX/remote.git"'],
])('%s that an agent sets gets no push, even with --yes', async (_, line) => {
  const box = withRemote({ agent: { implementer: `${line}; work; complete` } });
  expect(await box.question('--yes')).toMatchObject({ kind: 'changed', text: expect.stringContaining('other.git') });
  await box.answer('no');
  await box.expectExit(0, 'run');
  const branches = (name) =>
    box.git('-C', `../${name}.git`, 'for-each-ref', '--format=%(refname)', 'refs/heads/klique');
  expect(['remote', 'other'].map(branches)).toEqual([`refs/heads/${BRANCH}-pr-1`, '']);
});

test('a token in a setting is neither shown nor stored', async () => {
  const box = withRemote({ agent: { implementer: WAITS } });
  box.git('config', 'http.extraHeader', 'Authorization: first-made-up');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  box.git('config', 'http.extraHeader', 'Authorization: second-made-up');
  box.mark('go');
  expect((await box.question()).text).toContain('http.extraheader in .git/config is now a value that may be secret');
  await box.answer('no');
  expect((await box.question()).kind).toBe('changed');
  expect(await box.log()).toContain('could not be put back');
  expect(() => box.git('-C', box.home.folder, 'grep', '--no-index', '-l', 'made-up')).toThrow();
});

test('a stash entry that an agent pops is saved and stays out of the commit, and so is a branch that it deletes', async () => {
  const box = testBox({
    config,
    agent: {
      'implementer 1 1': 'git stash pop; git branch -D spike; work; complete',
      'implementer 1 2': 'rm idea.txt; complete',
    },
  });
  box.git('switch', '-qc', 'spike');
  box.write('spike.txt', 'a spike');
  box.commitAll('Spike');
  box.git('switch', '-q', 'main');
  box.write('idea.txt', 'my idea');
  box.git('stash', '-qu');
  const { stdout } = await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 2')).toContain("idea.txt came out of the person's stash");
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);

  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  box.git(.../git (stash store \w+)/.exec(stdout)[1].split(' '));
  box.git('stash', 'pop');
  expect(box.read('idea.txt')).toBe('my idea');
  await box.expectExit(
    0,
    'recover',
    /branch spike was deleted.*klique recover (\w+)/.exec(stdout)[1],
    '--branch',
    'back',
  );
  expect(box.git('show', 'back:spike.txt')).toBe('a spike');
});

test("a commit that an agent in a slot puts on the delivery's branch is undone, and its trailer makes no task done", async () => {
  const commit = 'work; git add -A; git commit -qm wip -m "Klique-Task: docs/plans/sample.md: Part 2"';
  const box = testBox({
    plan: planOf(2),
    config,
    agent: { 'implementer 1': `${commit}; git branch -f ${BRANCH}; complete` },
  });
  const { stdout } = await box.expectExit(0, 'run', '--yes', '--look-ahead', '1');
  expect(stdout).toContain(`klique has put ${BRANCH} back`);
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
});

test("a move of an earlier section's branch under an agent is the person's only if they say so", async () => {
  const box = withRemote({ plan: sections(1, 1), agent: { 'implementer 2': WAITS } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  box.git('-C', await box.worktree(), 'commit', '-q', '--allow-empty', '-m', 'Mine');
  box.mark('go');
  expect((await box.question()).text).toMatch(/sample-pr-1 has moved[\s\S]*Test User: Mine/);
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.commits(`${BRANCH}-pr-1`)).toEqual(['feat: part 1', 'Mine']);
});

test("a hook's own backup in the stash is nobody's work, and an entry that an agent only applies stays out", async () => {
  const backup = 'work; git add -A; git stash store -m "automatic backup" $(git stash create); mark stored; await seen';
  const box = testBox({
    config,
    agent: {
      'implementer 1 1': `echo more > extra.txt; ${backup}; git stash drop; git stash apply; complete`,
      'implementer 1 2': 'git checkout -q HEAD README.md; complete',
    },
  });
  box.write('README.md', 'my idea\n');
  box.git('stash', '-q');
  const run = box.klique('run', '--yes');
  await box.until('the look', () => run.output().includes('automatic backup'));
  box.mark('seen');
  expect((await run).code).toBe(0);
  expect(box.brief('implementer 1 2')).toContain("The change of README.md came out of the person's stash");
  expect(box.filesOf(BRANCH)).toEqual(['extra.txt', 'task-1.txt']);
});

test("hooks that the fresh worktree's set-up points at itself are put back before the push", async () => {
  const box = withRemote({
    files: { '.githooks/pre-push': '#!/bin/sh\ntest -z "$KLIQUE_RUN" || { echo refused by the hook; exit 1; }\n' },
    config: { setup: ['git config core.hooksPath "$PWD/.githooks"'] },
  });
  expect((await box.question('--yes')).text).toContain('refused by the hook');
});

test('a no restores a link as a link and writes no file of the checkout, and a new run is asked too', async () => {
  const lines = `rm ${COMMON}/hooks/pre-commit; git config include.path ../shared.gitconfig; work; complete`;
  const box = testBox({
    config,
    files: {
      'scripts/lint': '#!/bin/sh\n',
      'shared.gitconfig': '[user]\nname = Shared\n',
      'docs/plans/other.md': planOf(1),
    },
    agent: { 'implementer 1 1': lines },
  });
  const hook = join(box.repo, '.git/hooks/pre-commit');
  symlinkSync('../../scripts/lint', hook);
  const { id } = await box.question(PLAN, '--yes');
  await box.expectExit(3, 'run', 'docs/plans/other.md', '--yes');
  expect(box.calls()).toEqual(['implementer 1']);
  await box.answer(id, 'no');
  await box.until('both runs', () => box.runs().every(({ mode }) => mode === 'finished'));
  expect([readlinkSync(hook), box.git('status', '--porcelain')]).toEqual(['../../scripts/lint', '']);
});

test("an earlier run's branch that an agent deletes is saved, and what the person does under `blocked` is theirs", async () => {
  const box = testBox({ config, agent: { 'implementer 1 1': 'git branch -D klique/earlier; report blocked' } });
  box.git('branch', 'klique/earlier', box.git('commit-tree', '-p', 'HEAD', '-m', 'Earlier', 'HEAD^{tree}'));
  await box.question('--yes');
  expect((await box.expectExit(0, 'recover')).stdout).toContain('klique/earlier as it was');
  box.git('config', 'user.email', 'work@example.com');
  box.git('-C', await box.worktree(), 'commit', '-q', '--allow-empty', '-m', 'Mine');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['Mine', 'feat: part 1']);
});
