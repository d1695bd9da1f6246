import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { addSubmodule, expectOneCommitEach, filesByCommit, savedVersions } from '../system/git/repository.ts';

const MEDDLE = 'echo meddled > "task-$KLIQUE_TASK.txt"; echo mine > added.txt';

test('whatever a reviewer changes is saved and undone, and the review runs once more', async () => {
  const meddling = [
    MEDDLE,
    'rm README.md task-2.txt; mkdir README.md; touch README.md/inside',
    'echo committed > note.txt; git add -A; git commit -qm "By the reviewer"',
    ': > .gitignore',
    'git checkout -qf --detach main; git clean -fdq',
    'git update-index --skip-worktree README.md; echo hidden > README.md',
    'echo edit >> lib/lib.txt',
  ];
  const box = testBox({
    plan: planOf(meddling.length),
    files: { '.gitignore': 'deps/\n' },
    config: { reviews: ['spec'], setup: ['mkdir deps; echo installed > deps/one'] },
    agent: Object.fromEntries(meddling.map((lines, index) => [`spec-reviewer ${index + 1} 1`, `${lines}; approve`])),
  });
  addSubmodule(box, 'lib');
  await box.expectExit(0, 'run', '--yes');

  const ids = meddling.map((_, index) => index + 1);
  expect(box.calls()).toEqual(ids.flatMap((id) => [`implementer ${id}`, `spec-reviewer ${id}`, `spec-reviewer ${id}`]));
  expectOneCommitEach(box, ids.length);
  expect(filesByCommit(box)).toEqual(ids.map((id) => [`task-${id}.txt`]));
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('task 1, attempt 1');
  expect(savedVersions(box, 'task-1.txt')).toContain('meddled');
  expect(savedVersions(box, 'note.txt')).toContain('committed');
  const worktree = await box.worktree();
  expect(['deps/one', 'README.md', 'lib/lib.txt'].map((path) => box.read(`${worktree}/${path}`))).toEqual([
    'installed\n',
    'sample\n',
    'library\n',
  ]);
});

test('a reviewer that changes files twice is a question, and neither approval counts', async () => {
  const box = testBox({ config: { reviews: ['quality'] }, agent: { 'quality-reviewer': `${MEDDLE}; approve` } });
  expect(await box.question('--yes')).toMatchObject({
    kind: 'blocked',
    text: expect.stringContaining('changed files in two reviews'),
  });
  expect(box.calls()).toEqual(['implementer 1', 'quality-reviewer 1', 'quality-reviewer 1']);
  expect(box.commits()).toEqual([]);
  await box.answer('done');
  await box.expectExit(0, 'run');
  expect(filesByCommit(box)).toEqual([['task-1.txt']]);
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('task 1, attempt 1');
});

test("a reviewer's edits are undone also when advance or stop cuts it short", async () => {
  const cutShort = `${MEDDLE}; mark "reviewing-$KLIQUE_TASK"; hang`;
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'] },
    agent: { 'spec-reviewer 1 1': cutShort, 'spec-reviewer 2 1': cutShort },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('reviewing-1');
  await box.expectExit(0, 'task', 'advance', '1');
  await box.marked('reviewing-2');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'run');

  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt']]);
  for (const id of [1, 2]) {
    expect(box.git('show', `${BRANCH}:task-${id}.txt`)).toBe(`task ${id}, attempt 1`);
    expect(savedVersions(box, `task-${id}.txt`)).toContain('meddled');
  }
  expect((await box.tasks()).map(({ overrides }) => overrides)).toEqual([['spec reviewer waived'], []]);
});

test("the person's edit at the gate is checked and reviewed before it is committed, and the history says so", async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'], verify: ['test ! -f broken'], max_fix_rounds: 0 },
  });
  await box.question('--yes', '--gate', 'gated');
  const worktree = await box.worktree();
  box.write(`${worktree}/by-hand.txt`, 'mine\n');
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '1' });
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'task_gate', task: '2' });
  expect(await box.log()).toContain('Task 1: The files changed after review, so the checks run again.');
  expect((await box.tasks())[0].verify_attempts).toBe(2);

  box.write(`${worktree}/broken`, '');
  await box.answer('yes');
  expect(await box.question()).toMatchObject({ kind: 'fix_limit', task: '2' });
  expectOneCommitEach(box, 1);
  expect(filesByCommit(box)).toEqual([['by-hand.txt', 'task-1.txt']]);
});
