import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

// What the person does with git between two of klique's steps.

const config = { reviews: [] };
const GATED = ['--yes', '--gate', 'gated'];

function commitFile(box, name) {
  box.write(name, name);
  box.commitAll(`Add ${name}`);
}

test('a branch that the person has checked out is not moved under them, and their commit on it stays', async () => {
  const box = testBox({ plan: planOf(2), config });
  await box.question(...GATED);
  box.git('-C', await box.worktree(), 'switch', '-q', '--detach');
  box.git('switch', '-q', BRANCH);
  commitFile(box, 'hotfix.txt');
  await box.answer('auto');
  expect(await box.question()).toMatchObject({
    kind: 'error',
    text: expect.stringContaining(`is checked out in ${box.repo}`),
  });
  expect(box.git('status', '--porcelain')).toBe('');
  expect(box.commits()).toEqual(['Add hotfix.txt']);

  box.git('switch', '-q', 'main');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['Add hotfix.txt', 'feat: part 1', 'feat: part 2']);
  expect(box.filesOf(`${BRANCH}^`)).toEqual(['task-1.txt']);
});

test('a commit made while the worktree was removed stays, and the waiting task goes on top of it', async () => {
  const box = testBox({ config });
  await box.question(...GATED);
  await box.expectExit(0, 'stop');
  box.git('worktree', 'remove', '--force', await box.worktree());
  box.git('switch', '-q', BRANCH);
  commitFile(box, 'hotfix.txt');
  box.git('switch', '-q', 'main');
  await box.question();
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['Add hotfix.txt', 'feat: part 1']);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('a rebase at a gate is followed: the task is checked on its new base, and earlier tasks keep their new commits', async () => {
  const box = testBox({ plan: planOf(2), config });
  await box.question(...GATED);
  await box.answer('yes');
  await box.question();
  commitFile(box, 'newer.txt');
  box.git('-C', await box.worktree(), 'rebase', '-q', '--autostash', 'main');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
  expect(box.filesOf(BRANCH)).toEqual(['task-2.txt']);
  expect(await box.tasks()).toMatchObject([{ commit: box.git('rev-parse', `${BRANCH}^`) }, { verify_attempts: 2 }]);
  expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
});

test("the person's commit of the task's own files is a part of the task", async () => {
  const box = testBox({ config });
  await box.question(...GATED);
  const worktree = await box.worktree();
  box.git('-C', worktree, 'add', '-A');
  box.git('-C', worktree, 'commit', '-qm', 'Mine');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('a task whose commit was reset away is built again before the next', async () => {
  const box = testBox({ plan: planOf(2), config, agent: { 'implementer 2 1': 'mark working; hang' } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  await box.expectExit(0, 'stop');
  await run;
  await box.expectExit(0, 'task', 'reset', '2');
  box.git('-C', await box.worktree(), 'reset', '-q', '--hard', 'main');
  expect((await box.expectExit(0, 'run')).stdout).toMatch(/Task 1: its commit \w+ is no longer on/);
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
});

test("another checkout of the repository cannot take an unfinished run's branch", async () => {
  const box = testBox({ config });
  await box.question(...GATED);
  const cwd = join(box.root, 'linked');
  box.git('worktree', 'add', '-q', '-b', 'feature', cwd);
  expect(await box.kliqueWith({ cwd }, 'run', '--yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`in ${box.repo} uses ${BRANCH}`),
  });
  expect((await box.kliqueWith({ cwd }, 'run', '--yes', '--branch', 'other')).code).toBe(0);
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect([box.commits(), box.commits('other')]).toEqual([['feat: part 1'], ['feat: part 1']]);
});

describe('after a finished run', () => {
  test.each([[['merge', '-q', BRANCH]], [['merge', '-q', '--squash', BRANCH]]])(
    'and git %j, an added task builds on the new base',
    async (merge) => {
      const box = testBox({ config });
      await box.expectExit(0, 'run', '--yes');
      box.git(...merge);
      if (merge.includes('--squash')) box.git('commit', '-q', '--no-edit');
      box.git('worktree', 'remove', await box.worktree());
      box.git('branch', '-qD', BRANCH);
      expect((await box.expectExit(0, 'run')).stdout).not.toContain('The work is on');

      box.write(PLAN, planOf(2));
      box.commitAll('Add a task');
      await box.expectExit(0, 'run', '--yes');
      expect(box.git('rev-parse', `${BRANCH}^`)).toBe(box.git('rev-parse', 'main'));
      expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
    },
  );

  test('whose branch was deleted unmerged, klique says so and asks before it builds again', async () => {
    const box = testBox({ config });
    await box.expectExit(0, 'run', '--yes');
    box.git('worktree', 'remove', await box.worktree());
    box.git('branch', '-qD', BRANCH);
    expect(await box.question()).toMatchObject({
      kind: 'start',
      text: expect.stringContaining('Task 1 had been committed'),
    });
  });

  test('a new plan in the same file gets no progress through a title that it shares', async () => {
    const docs = (id, body) => task(id, { title: 'Update the docs', body });
    const box = testBox({ plan: plan(task(1), docs(2, 'Describe logins.')), config });
    await box.expectExit(0, 'run', '--yes');
    box.write(PLAN, plan(task(3), docs(4, 'Describe billing.')));
    expect((await box.question()).text).toContain('Run 2 tasks');
  });
});

test('a declined run leaves no flags behind, and a link to a plan is the same plan', async () => {
  const box = testBox({ config });
  await box.question('--branch', 'oops');
  await box.answer('no');
  symlinkSync(PLAN, join(box.repo, 'PLAN.md'));
  expect((await box.question('PLAN.md')).text).toContain(`Branch  ${BRANCH}`);
  expect((await box.status()).plans).toHaveLength(1);
});

test('a task at its gate follows a new number and a done mark, and is reviewed again when its text changes', async () => {
  const box = testBox({ config: { reviews: ['spec'] } });
  const gate = await box.question(...GATED);
  box.write(PLAN, plan(task(1).replace('Task 1: Part 1', 'Task 5: Part 1 ✅')));
  await box.until('the new number', async () => (await box.status()).questions[0].task === '5');
  expect((await box.status()).questions).toMatchObject([
    { id: gate.id, text: expect.stringMatching(/^Task 5: [\s\S]*klique diff 5$/) },
  ]);

  box.write(PLAN, plan(task(1, { body: 'Now in blue.' })));
  await box.until('the second review', () => box.calls().length >= 3);
  expect((await box.question()).kind).toBe('task_gate');
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'spec-reviewer 1']);
  expect(box.brief('spec-reviewer 1 2')).toContain('Now in blue.');
  await box.answer('yes');
  await box.expectExit(0, 'run', '--yes');
  expect(box.commits()).toEqual(['feat: part 1']);
});

test('a late commit on an earlier PR section warns that the next one lacks it', async () => {
  const box = testBox({ plan: plan('## PR 1: One', task(1), task(2), '## PR 2: Two', task(3)), config });
  await box.question();
  await box.expectExit(0, 'task', 'skip', '2');
  await box.expectExit(1, 'run', '--yes');
  await box.expectExit(0, 'task', 'reset', '2');
  expect((await box.expectExit(0, 'run')).stdout).toContain(`${BRANCH}-pr-2 is stacked on this branch and lacks`);
});
