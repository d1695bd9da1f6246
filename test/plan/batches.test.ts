import { expect, it } from 'vitest';
import { batchesOf } from '../../src/plan/graph/batches.ts';
import { readPlan } from '../../src/plan/read.ts';
import { plan, task } from '../support/plans.ts';

it.each([
  ['Depends on: none', '*'],
  ['**Depends on:** Task 1', '*'],
  ['Depends on: none of the above but the parser', null],
  ['It uses the parser.', null],
])('gives a task that says "%s" the batch %s', (body, batch) => {
  expect(batchesOf(readPlan(plan(task(1), task(2, { body }))))).toEqual([null, batch]);
});

it('gives each wave a batch of its own, and a phase none', () => {
  const text = plan('## Wave 1: A', task(1), task(2), '## Wave 2: B', task(3), '## Phase 3: C', task(4));
  expect(batchesOf(readPlan(text))).toEqual(['group 0', 'group 0', 'group 1', null]);
});
