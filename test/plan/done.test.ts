import { describe, expect, it } from 'vitest';
import { readPlan } from '../../src/plan/read.ts';
import { remarksOnUnbuilt } from '../../src/plan/remarks.ts';

const read = (text) => readPlan(text, { unit: 'group', optional: false });
const doneOf = (text) => read(text).tasks.map(({ done }) => done);
const phases = (body) => `# Plan\n## Phase 1: Pick\nLow first.\n${body}\n## Phase 2: Pack\n- [ ] Add a lid`;
const milestones = (progress) => `# Undo plan\n## Progress\n${progress}\n## Milestone 1: History\n## Milestone 2: Key`;

describe('a phase', () => {
  it.each([
    ['- [x] N/A - no wiring', false],
    ['- [x] None needed', false],
    ['- [x] N/A\n### Success Criteria\n- [ ] Ripe ones only', false],
    ['- [x] Add a bin\n### Success Criteria\n- [ ] Ripe ones only', false],
    ['- [x] Add a bin\n### Success Criteria\n- [x] Ripe ones only', true],
    ['- [x] N/A\n- [x] Add a bin', true],
    ['- [x] None of the fruit is bruised', true],
    ['**Status:** Done\n### 1.1 Low\n### 1.2 High', true],
    ['### 1.1 Low\n**Status:** Done\n### 1.2 High', false],
    ['### 1.1 Low\n**Status:** Done\n### 1.2 High\n**Status:** Open', false],
    ['**Status:** In progress\n### 1.1 Low\n**Status:** Done', false],
    ['### 1.1 Low\n**Status:** Done\n### 1.2 High\n**Status:** Done', true],
  ])('with %j is done: %s', (body, done) => {
    expect(doneOf(phases(body))).toEqual([done, false]);
  });

  it('with boxes of work keeps the checks of its criteria, and its commit ticks both', () => {
    const [task] = read(phases('- [ ] Add a bin\n### Success Criteria\n- [ ] Tests pass: `npm test`')).tasks;
    expect([task.checks, task.boxes.length]).toEqual([['npm test'], 2]);
  });
});

it.each([
  ['### Task 1: Pick ✅ (partially)', false],
  ['### Task 1: Pick ✅ (2 May)', true],
  ['### Task 1: Pick\n- [x] N/A', false],
])('%j is done: %s', (text, done) => {
  expect(doneOf(text)).toEqual([done]);
});

it.each([
  ['- [x] Read the code\n- [x] Wrote this plan\n- [x] Got approval', [false, false]],
  ['- [x] Started Milestone 1\n- [x] (2026-01-05) Researched Milestone 2', [false, false]],
  ['- [x] Milestone 1 (remaining: tests)\n- [x] Milestone 2', [false, true]],
  ['- [x] Started Milestone 1\n- [x] Finished Milestone 1\n- [ ] Milestone 2', [true, false]],
  ['- [x] Kept the edits\n- [x] Bound it', [true, true]],
])('a Progress of %j finishes %j', (progress, done) => {
  expect(doneOf(milestones(progress))).toEqual(done);
});

describe('the remarks before a run', () => {
  const remarksOn = (text) => remarksOnUnbuilt(read(text));

  it.each([
    [phases('### Success Criteria\n- [x] Ripe'), 'Task 1 is taken as done, since the boxes for its work are ticked.'],
    [phases('- [x] Chose a ladder'), 'Task 1 is taken as done, since the boxes for its work are ticked.'],
    [
      milestones('- [x] Milestone 1\n- [ ] Milestone 2'),
      'Task 1 is taken as done, since it is ticked under "Progress".',
    ],
    [
      milestones('- [x] Kept the edits\n- [x] Bound it'),
      'Each of tasks 1, 2 is taken as done, since every box under "Progress" is ticked.',
    ],
  ])('give the evidence in %j', (text, remark) => {
    expect(remarksOn(text)).toEqual([`${remark} To have it built, untick a box of it.`]);
  });

  it.each([
    '# Plan\n## Phase 1: Pick ✅\n- [x] Add a bin\n## Phase 2: Pack',
    '# Plan\n## Phase 1: Pick ✅\n- [x] Add a bin\n## Phase 2: Pack\n- [ ] Add a lid',
    '## 1. Pick\n- [x] 1.1 Add a bin\n## 2. Pack\n- [ ] 2.1 Add a lid',
  ])('say nothing of the marks on the tasks of %j', (text) => {
    expect([doneOf(text), remarksOn(text)]).toEqual([[true, false], []]);
  });

  it('count the steps that are left to the person', () => {
    expect(remarksOn('## 1. Pick\n- [ ] 1.1 Add a bin\n## 2. Manual QA\n- [ ] 2.1 Lift it')).toEqual([
      'Left for you to verify: 1 step, which no agent does.',
    ]);
  });
});
