import { expect, test } from 'vitest';
import { PLAN_TEMPLATE } from '../../src/briefs/planner.ts';
import { lostTasks } from '../../src/plan/lint/kept-tasks.ts';
import { checkPlan } from '../../src/plan/lint/lint.ts';
import { readPlan } from '../../src/plan/read.ts';

const { tasks } = readPlan('### Task 1: Add `Crate`\n\nWeigh each crate.\n\n### Task 2: Ship ✅\n');
const old = (title, rest = {}) => ({ id: '7', title, done: false, isItem: false, ...rest });

test.each([
  ['a title in other case and markup', [old('add crate')], []],
  ['a title that is only in the text', [old('Weigh each crate')], ['is missing']],
  ["a checklist's item that became a step", [old('Weigh each crate', { isItem: true })], []],
  ['an item that is gone', [old('Weigh each crab', { isItem: true })], ['is missing']],
  ['two tasks of one title that became one', [old('Add crate'), old('Add crate')], ['is missing']],
  ['a done mark that is kept', [old('Ship', { done: true })], []],
  ['a done mark that is lost', [old('Add crate', { done: true })], ['would be built again']],
  ['a done mark that is new', [old('Ship')], ['would never be built']],
])('restructuring: %s', (_, before, messages) => {
  expect(lostTasks(before, tasks).map(({ message }) => message)).toEqual(
    messages.map((m) => expect.stringContaining(m)),
  );
});

test("the template in the planner's brief is a clean plan", () => {
  expect(checkPlan(PLAN_TEMPLATE, { needsPrs: true })).toEqual([]);
});
