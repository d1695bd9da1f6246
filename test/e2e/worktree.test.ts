import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { addSubmodule, expectOneCommitEach, filesByCommit, savedVersions } from '../system/git/repository.ts';

const reviews = [];

test('the agent gets included files, uncommitted settings and submodules, and no commit does', async () => {
  const box = testBox({
    files: { '.gitignore': '.env\nprivate\n', '.worktreeinclude': '.env\n', 'CLAUDE.md': 'committed\n' },
    config: { reviews },
    agent: {
      implementer: `cat .env app/.env CLAUDE.md .claude/settings.json lib/lib.txt > "$BOX/seen"
      work; git add -A; complete`,
    },
  });
  addSubmodule(box, 'lib');
  rmSync(`${box.root}/origin-lib`, { recursive: true });
  const local = { '.env': 'A=1\n', 'app/.env': 'B=2\n', 'CLAUDE.md': 'edited\n', '.claude/settings.json': '{}\n' };
  for (const [path, content] of Object.entries({ ...local, private: '' })) box.write(path, content);
  const gitConfig = box.read('.git/config');

  await box.expectExit(0, 'run', '--yes');
  expect(box.read('../seen')).toBe(`${Object.values(local).join('')}library\n`);
  expect(existsSync(`${await box.worktree()}/private`)).toBe(false);
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
  expect(box.read('.git/config')).toBe(gitConfig);
});

test('set-up that fails is a question, and after a retry it never runs again', async () => {
  const box = testBox({ plan: planOf(2), config: { reviews, clean_check: false, setup: ['install'] } });
  box.program('install', 'echo run >> "$BOX/installs"; [ -e "$BOX/marks/online" ] || { echo "no network"; exit 1; }');
  box.write('AGENTS.md', 'rules\n');
  symlinkSync(`${box.repo}/AGENTS.md`, `${box.repo}/CLAUDE.md`);
  expect(await box.question('--yes')).toMatchObject({
    kind: 'error',
    choices: ['retry', 'stop'],
    text: expect.stringMatching(/"install" failed[\s\S]*no network/),
  });
  expect(box.calls()).toEqual([]);

  box.mark('online');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.read('../installs')).toBe('run\nrun\n');
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
});

test.each(['setup', 'verify'])('when %s fails on the base, the messages lead to a run on the fix', async (key) => {
  const box = testBox({ plan: planOf(1), config: { reviews, [key]: ['test -e fixed'] } });
  expect((await box.question('--yes')).text).toContain('To build on a fix, start again with --fresh.');
  box.write('fixed', '');
  box.commitAll('Fix');
  const { stderr } = await box.expectExit(2, 'run', '--fresh', '--yes');
  const steps = /run there: (.*)\. Then use --fresh/.exec(stderr)[1].split(' && ');
  for (const step of steps) await box.expectExit(0, ...step.split(' ').slice(1));
  await box.expectExit(0, 'run', '--fresh', '--yes');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('a path that set-up changed is committed only by a task that changes it too, also after a skip', async () => {
  const box = testBox({
    plan: planOf(4),
    files: { lock: 'base\n', gone: '' },
    config: { reviews, setup: ['echo set-up >> lock; echo set-up > made; rm gone'] },
    agent: {
      'implementer 1': 'work; git add -A; git commit -qm "All of it"; complete',
      'implementer 2': 'echo skipped >> lock; echo skipped > made; report blocked',
      'implementer 3': 'cat lock made > "$BOX/after-skip"; work; echo task >> lock; complete',
    },
  });
  await box.question('--yes');
  await box.answer('skip');
  await box.expectExit(1, 'run');
  expect(box.read('../after-skip')).toBe('base\nset-up\nset-up\n');
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['lock', 'task-3.txt'], ['task-4.txt']]);
  expect(box.git('show', `${BRANCH}:lock`)).toBe('base\nset-up\ntask');
  expect(savedVersions(box, 'made')).toContain('skipped');
});

test("set-up's empty folders outlast the clearing away of what a check left", async () => {
  const box = testBox({
    config: { reviews, max_fix_rounds: 0, setup: ['mkdir -p tmp/pids'], verify: ['touch tmp/pids/1'] },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('a deleted worktree is made again as it was last checked, and later commits of the agent are saved', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews, clean_check: false, setup: ['echo run >> "$BOX/installs"; touch made'] },
    agent: { 'implementer 2 2': 'echo late > late.txt; git add late.txt; git commit -qm Late; report blocked' },
  });
  await box.question('--yes', '--gate', 'gated');
  const worktree = await box.worktree();
  rmSync(worktree, { recursive: true });
  box.git('worktree', 'prune');
  box.git('gc', '-q', '--prune=now');
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '2' });

  await box.answer('comment', '--text', 'one more thing');
  expect((await box.question()).kind).toBe('blocked');
  rmSync(worktree, { recursive: true });
  await box.answer('done');
  await box.expectExit(0, 'run');
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
  expect(savedVersions(box, 'late.txt')).toContain('late');
  expect(box.read('../installs')).toBe('run\nrun\nrun\n');
  expect(await box.log()).toContain('its worktree had been deleted');
});

test('a worktree that git was killed while filling is made anew', async () => {
  const box = testBox({ files: { '.gitattributes': 'big filter=slow\n', big: 'content\n' }, config: { reviews } });
  box.program('smudge', '[ -e "$BOX/marks/filling" ] || { mark filling; kill -KILL 0; }; cat');
  box.git('config', 'filter.slow.smudge', 'smudge');
  expect((await box.question('--yes')).text).toContain('Making the worktree failed');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.read(`${await box.worktree()}/big`)).toBe('content\n');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('a slot is set up again when another task has changed the dependencies, and only then', async () => {
  const needs = (id, body) => task(id, { body: `Depends on: ${body}` });
  const box = testBox({
    plan: plan(needs(1, 'none'), needs(2, 'none'), needs(3, 'Task 2')),
    files: { 'package.json': 'old\n', '.gitignore': 'installed\nshared\nonce\n', 'shared/data': '' },
    config: {
      reviews,
      parallel: 2,
      setup: [
        'cp package.json installed; echo "$KLIQUE_SLOT" >> "$BOX/set-ups"',
        'ln -s "$KLIQUE_CHECKOUT/shared" shared',
        'mkdir once && ln -s "$KLIQUE_CHECKOUT/shared" once/link',
      ],
      verify: ['test "$(cat installed)" = "$(cat package.json)"', 'ls shared/data once/link/data'],
    },
    agent: {
      'implementer 1': 'await second; echo new > package.json; cp package.json installed; work; complete',
      'implementer 2': 'mark second; work; complete',
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls().sort()).toEqual(['implementer 1', 'implementer 2', 'implementer 3']);
  expect(box.read('../set-ups')).toBe('1\n2\n2\n0\n');
  expect(readdirSync(`${box.repo}/shared`), 'the checkout, after a second ln -s').toEqual(['data']);
});

test('a set-up that is tried again writes nothing through its link to the checkout', async () => {
  const box = testBox({
    files: { '.gitignore': 'shared\n', 'shared/data': '' },
    config: { reviews, setup: ['ln -s "$KLIQUE_CHECKOUT/shared" shared', 'test -e "$BOX/online"'] },
  });
  expect((await box.question('--yes')).kind).toBe('error');
  box.write('../online', '');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(readdirSync(`${box.repo}/shared`)).toEqual(['data']);
});
