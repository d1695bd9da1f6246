import { expect, test } from 'vitest';
import { plan, task } from '../support/plans.ts';
import { PLAN, sandbox } from '../support/sandbox.ts';

test("a brief holds the task verbatim with the worktree's paths, and what the task takes for granted", async () => {
  const box = sandbox({ config: { reviews: ['spec'] } });
  const body = `Extend what Task 1 made.\n\nEdit ${box.repo}/src/a.js and /Users/someone/code/repo/src/b.js, not ${box.repo}-old/c.js. Keep {{report}} and $& as they are.`;
  box.write(
    PLAN,
    plan(
      '> **For Claude:** REQUIRED SUB-SKILL: Use superpowers:executing-plans to implement this plan.',
      '**Constraints:** No new dependencies.',
      '## Phase 1: Base\n\nEverything here is synchronous.',
      task(1, { body: 'The first body.' }),
      task(2, { body }),
      task(3, { body: 'The third body.' }),
    ),
  );
  await box.expectExit(0, 'run', '--yes');
  const worktree = await box.worktree();
  const brief = box.brief('implementer 2 1');

  expect(brief).toContain(
    task(2, { body: body.replace(`${box.repo}/`, `${worktree}/`).replace('/Users/someone/code/repo', worktree) }),
  );
  for (const fact of [
    'Build the parts.',
    'No new dependencies.',
    'Everything here is synchronous.',
    'The first body.',
    'Task 1: Part 1 — Made part 1',
    'klique owns branches, commits, pushes and reviews',
    '`test -f task-2.txt`',
  ]) {
    expect(brief).toContain(fact);
  }
  expect(brief).not.toMatch(/executing-plans|The third body/);
  const copy = box.read(/The whole plan: (.*)/.exec(brief)[1]);
  expect(copy).toContain('The third body.');
  expect(copy).not.toContain('executing-plans');

  expect(box.brief('spec-reviewer 2 1')).toMatch(
    /Made part 2[\s\S]*`test -f task-2.txt`: passed[\s\S]*\+task 2, attempt 1/,
  );
  expect(box.brief('spec-reviewer 2 1')).not.toContain('+task 1');
});

test('a long opening and a long diff go by path', async () => {
  const box = sandbox({
    plan: plan('A constraint. '.repeat(500), task(1)),
    config: { reviews: ['spec'] },
    agent: { implementer: 'seq 100000 > task-1.txt; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  const brief = box.brief('spec-reviewer 1 1');
  expect(brief).toContain('**Goal:** Build the parts.');
  expect(brief).not.toContain('A constraint.');
  expect(brief.length).toBeLessThan(70_000);
  expect(box.read(/All of it is in (.*)/.exec(brief)[1])).toContain('+100000');
});

test("a template of the repository's replaces a role's brief, and still tells the agent how to report", async () => {
  const box = sandbox({
    files: { '.klique/prompts/implementer.md': 'House rules for {{title}}.\n\n{{task}}\n' },
    agent: { 'implementer 1 1': 'touch other.txt; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 1')).toMatch(/^House rules for Part 1\.\n\n### Task 1: Part 1[\s\S]*report complete/);
  expect(box.brief('implementer 1 1')).not.toContain('## Rules');
  expect(box.brief('implementer 1 2')).toContain('The check `test -f task-1.txt` failed');
  expect(box.brief('spec-reviewer 1 1')).toContain('## Rules');
});
