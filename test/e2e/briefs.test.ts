import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';

test("a brief holds the task verbatim with the worktree's paths, and what the task takes for granted", async () => {
  const box = testBox({ config: { reviews: ['spec'] } });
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
    'Task 1: Part 1 — “Made part 1”\n  Files: `task-1.txt`',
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
  const box = testBox({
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
  const box = testBox({
    files: { '.klique/prompts/implementer.md': 'House rules for {{title}}.\n\n{{task}}\n' },
    agent: { 'implementer 1 1': 'touch other.txt; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 1 1')).toMatch(/^House rules for Part 1\.\n\n### Task 1: Part 1[\s\S]*report complete/);
  expect(box.brief('implementer 1 1')).not.toContain('## Rules');
  expect(box.brief('implementer 1 2')).toContain('The check `test -f task-1.txt` failed');
  expect(box.brief('spec-reviewer 1 1')).toContain('## Rules');
});

test('a first brief has the rules on tests and files, the protected paths, the format commands and the guide', async () => {
  const box = testBox({
    files: { '.github/CONTRIBUTING.md': 'Be kind.\n' },
    config: { reviews: ['quality'], protected_paths: ['infra/**'], format: ['true'] },
  });
  await box.expectExit(0, 'run', '--yes');
  for (const fact of [
    'do not weaken, skip or delete a test',
    'remove your scratch files',
    'protected, so leave them alone unless the task needs them: `infra/**`',
    'klique formats the files that you change, with `true`',
    '`.github/CONTRIBUTING.md`',
    "`--note '...'`",
  ]) {
    expect(box.brief('implementer 1 1')).toContain(fact);
  }
  expect(box.brief('quality-reviewer 1 1')).toContain('`.github/CONTRIBUTING.md`');
  expect(box.brief('quality-reviewer 1 1')).not.toMatch(/## (Alerts|Fix rounds|Notes)/);
});

test('a reviewer reads the alerts first, then why each fix round happened and what it changed', async () => {
  const box = testBox({
    plan: planOf(2),
    files: { 'test/old.test.js': "test('old', () => {});\n" },
    config: { reviews: ['spec'], verify: ['judge'], final_review: true },
    agent: {
      'implementer 1 1': 'work; touch broken; rm test/old.test.js; complete',
      'implementer 1 2': `rm broken; echo mended >> task-1.txt; report complete --summary 'Mended it'`,
      'implementer 1 3': `report complete --summary 'The old test is obsolete'`,
    },
  });
  box.program('judge', '[ -e broken ] || exit 0; seq 4000; echo "not ok 7 - adds up"; seq 4000; exit 1');
  await box.expectExit(0, 'run', '--yes');

  expect(box.brief('implementer 1 2')).toMatch(/not ok 7 - adds up[\s\S]*These alerts stand[^#]*old\.test\.js/);
  expect(box.brief('implementer 1 3')).toMatch(/inspected the change, and found:\n- tests_weakened \(back\)/);
  const review = box.brief('spec-reviewer 1 1');
  expect(review).toMatch(/^# Spec review.*\n\n## Alerts\n[^#]*“The old test is obsolete”[^#]*Rule on each/);
  expect(review).toMatch(
    /Round 1\n\n`judge` failed[\s\S]*not ok 7[\s\S]*> Mended it\n\nThe round changed `broken`, `task-1.txt`\.[\s\S]*\+mended[\s\S]*Round 2/,
  );
  expect(review).toMatch(/Round 2\n\nklique sent these alerts back[^#]*The round changed no file/);
  const final = box.brief('final-reviewer final 1');
  expect(final).toMatch(/^# Final review.*\n\n## Alerts\n[^#]*- Task 1: tests_weakened \(back\).*obsolete/);
  expect(final).toContain('`--fold PATH`');
  expect(final.match(/Build the parts/g)).toHaveLength(1);
  expect(box.brief('implementer 2 1')).toContain('After its last fix round: “Mended it”');
});

test('a round whose tree git has pruned is told without its files', async () => {
  const box = testBox({
    config: { reviews: ['spec', 'quality'] },
    agent: {
      'implementer 1 1': 'echo draft > other.txt; complete',
      'implementer 1 2': 'rm other.txt; work; complete',
      'spec-reviewer': 'mark reviewing; await pruned; approve',
    },
  });
  const run = box.expectExit(0, 'run', '--yes');
  await box.marked('reviewing');
  const [{ from }] = box.runs()[0].tasks[0].work.rounds;
  box.git('prune', '--expire=now');
  expect(box.git('cat-file', '-t', from)).toBe('tree');
  box.git('update-ref', '-d', box.git('for-each-ref', '--format=%(refname)', '--points-at', from));
  box.git('prune', '--expire=now');
  box.mark('pruned');
  await run;
  expect(box.brief('spec-reviewer 1 1')).toContain('The round changed `other.txt`, `task-1.txt`');
  expect(box.brief('quality-reviewer 1 1')).toContain('### Round 1');
  expect(box.brief('quality-reviewer 1 1')).not.toContain('The round changed');
});

test('notes of every round reach the gate, the second review, later tasks and the final review, once each', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { fix_gate_mode: 'auto', final_review: true },
    agent: {
      'implementer 1': `work; report complete --summary 'Made it' --note 'The state is a Map'`,
      'spec-reviewer 1 1': `report approved --note 'Task 2 should add both'`,
      'quality-reviewer 1 1': `report needs-changes --issue 'Too long'`,
    },
  });
  await box.question();
  await box.answer('yes');
  const gate = await box.question();
  await box.answer('auto');
  await box.keep();
  const briefs = ['spec-reviewer 1 2', 'implementer 2 1', 'final-reviewer final 1'].map((call) => box.brief(call));
  for (const text of [gate.text, ...briefs])
    expect(text.match(/The state is a Map|Task 2 should add both/g)?.toSorted()).toEqual([
      'Task 2 should add both',
      'The state is a Map',
    ]);
  expect(box.brief('quality-reviewer 1 2')).toMatch(/A real fault is an issue.*leaked credential/);
});

test('under look-ahead, the task that is still in review is among those done so far', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: ['spec'], look_ahead: 1 },
    agent: { 'spec-reviewer 1': 'await ahead; approve', 'implementer 2': 'mark ahead; work; complete' },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer 2 1')).toContain(
    '- Task 1: Part 1 (not committed yet) — “Made part 1”\n  Files: `task-1.txt`',
  );
  expect(box.brief('implementer 2 1')).toContain('It may be built on');
});
