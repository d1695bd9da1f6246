import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { injectFiles, restoreInjected } from '../../src/system/injected-files.ts';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { cutPower, DAMAGE, gitFolderOf } from '../support/power-cut.ts';
import { expectOneCommitEach, filesByCommit, savedVersions } from '../system/git/repository.ts';

const config = { reviews: [], setup: ['echo made > by-setup.txt'] };
const GATED = ['--yes', '--gate', 'gated'];

/** klique's own small files about a run and its attempts. */
function recordsOf(box) {
  const runs = box.home.path('runs');
  const isRecord = (path) => /(spent|evidence|landing|checkout|headless)\.json$|\/(adapter|program)$/.test(path);
  const records = readdirSync(runs, { recursive: true }).filter(isRecord);
  return [...records.map((path) => join(runs, path)), box.home.path('engine/ports.json'), `${box.home.state}.bak`];
}

test.each(Object.keys(DAMAGE))('with every unsynced record %s, the work under way is committed whole', async (how) => {
  const box = testBox({
    plan: planOf(2),
    config,
    agent: { 'implementer 2 1': 'echo early > early.txt; mark working; hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach', ...(how === 'zeroed' ? ['--headless'] : []));
  await box.marked('working');
  await cutPower(box);
  const gitFolder = gitFolderOf(box, await box.worktree());
  const ofGit = ['klique/setup.json', 'index', 'HEAD', 'commondir', 'gitdir'].map((name) => join(gitFolder, name));
  for (const path of [...recordsOf(box), ...ofGit, `${box.repo}/.git/refs/heads/${BRANCH}`]) DAMAGE[how](path);

  await box.expectExit(0, 'run', '--yes');
  expectOneCommitEach(box, 2);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['early.txt', 'task-2.txt']]);
  expect(JSON.parse((await box.expectExit(0, 'summary', '--json')).stdout).tasks).toHaveLength(2);
});

test.each([
  ['a check', { verify: ['interrupted'] }, null],
  ['a commit hook', {}, 'pre-commit'],
])('what %s left is undone though the record of that is damaged', async (_, more, hook) => {
  const box = testBox({ config: { ...config, ...more } });
  const once = 'if [ -e task-1.txt ] && [ ! -e "$BOX/marks/in" ]; then echo junk > junk.txt; mark in; hang; fi';
  if (hook) box.hook(hook, once);
  else box.program('interrupted', once);
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('in');
  await cutPower(box);
  DAMAGE.zeroed(join(gitFolderOf(box, await box.worktree()), 'klique/frozen.json'));
  for (const path of recordsOf(box)) DAMAGE['cut short'](path);

  await box.expectExit(0, 'run', '--yes');
  expect([filesByCommit(box), box.calls()]).toEqual([[['task-1.txt']], ['implementer 1']]);
  expect(savedVersions(box, 'junk.txt')).toEqual(['junk']);
});

test('a resolved conflict stays resolved when the mark of its replay is emptied', async () => {
  const box = testBox({
    plan: plan('## Wave 1: Parts', task(1), task(2)),
    files: { 'shared.txt': 'start\n' },
    config: { reviews: [], parallel: 2 },
    agent: {
      implementer: 'work; echo "by $KLIQUE_TASK" > shared.txt; complete',
      'implementer 2 2': 'echo "by both" > shared.txt; mark resolved; hang',
      'implementer 2 3': 'complete',
    },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('resolved');
  await cutPower(box);
  DAMAGE.emptied(join(gitFolderOf(box, box.runs()[0].tasks[1].work.worktree), 'klique/replayed'));
  await box.expectExit(0, 'run', '--yes');
  expect(box.git('show', `${BRANCH}:shared.txt`)).toBe('by both');
});

test('an index that is made again deletes nothing that a sparse checkout leaves out', async () => {
  const box = testBox({ config, files: { 'far/away.txt': 'kept\n' } });
  box.git('sparse-checkout', 'init', '--cone');
  box.git('sparse-checkout', 'set', 'docs');
  await box.question(...GATED);
  DAMAGE.emptied(join(gitFolderOf(box, await box.worktree()), 'index'));
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
});

test('with no copy left of what set-up did, the files stay and the cure works', async () => {
  const box = testBox({ config });
  await box.question(...GATED);
  const worktree = await box.worktree();
  DAMAGE.emptied(join(gitFolderOf(box, worktree), 'klique/setup.json'));
  const pin = box.git('for-each-ref', '--format=%(refname)', 'refs/klique/trees/*/setup-*');
  DAMAGE.emptied(join(box.repo, '.git', pin));
  await box.answer('yes');
  expect((await box.question()).text).toContain('Move the folder away');
  renameSync(worktree, join(box.root, 'aside'));
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect([filesByCommit(box), box.calls()]).toEqual([[['task-1.txt']], ['implementer 1']]);
});

test("a plan's copy that was cut short is not taken for a shorter plan", async () => {
  const box = testBox({ plan: planOf(4), config });
  await box.question(...GATED);
  await cutPower(box);
  const text = box.read(PLAN);
  rmSync(join(box.repo, PLAN));
  DAMAGE['cut short'](box.home.run(box.runs()[0].id, 'plan.md'));
  expect((await box.expectExit(2, 'run')).stderr).toMatch(/copy of the plan, is damaged[\s\S]*Put the plan back/);
  box.write(PLAN, text);
  await box.question();
  expect((await box.tasks()).map(({ stale }) => stale)).toEqual([false, false, false, false]);
});

test('a missing state.json is not replaced by an empty one while its copy has unfinished work', async () => {
  const box = testBox({ config });
  await box.question(...GATED);
  await cutPower(box);
  DAMAGE.lost(box.home.state);
  for (const command of [['run', '--yes'], ['status'], ['new', 'More']])
    expect((await box.expectExit(2, ...command)).stderr).toContain('klique recover --state');
  await box.expectExit(0, 'recover', '--state');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect([filesByCommit(box), box.calls()]).toEqual([[['task-1.txt']], ['implementer 1']]);
});

test('saved work is still listed when its ref has been emptied', async () => {
  const box = testBox({ config, agent: { implementer: 'work; report blocked' } });
  await box.question('--yes');
  await box.answer('skip');
  await box.expectExit(1, 'run');
  const saved = async () => JSON.parse((await box.expectExit(0, 'recover', '--json')).stdout);
  const before = await saved();
  DAMAGE.emptied(join(box.repo, '.git', before[0].ref));
  expect(await saved()).toEqual(before);
});

test.each(['emptied', 'zeroed', 'cut short'])('files that were lent come back when their list is %s', (how) => {
  const box = testBox({ files: { 'settings.json': 'own\n', settings: 'another\n' } });
  const worktree = join(box.root, 'worktree');
  box.git('worktree', 'add', '-q', worktree);
  injectFiles(worktree, { 'settings.json': 'lent', 'new': 'lent' });
  DAMAGE[how](join(gitFolderOf(box, worktree), 'klique/lent/paths'));
  restoreInjected(worktree);
  expect([box.git('-C', worktree, 'status', '--porcelain'), existsSync(join(worktree, 'new'))]).toEqual(['', false]);
});
