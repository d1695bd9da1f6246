import { expect, test } from 'vitest';
import { stageLabel } from '../../src/client/views/labels.ts';
import { questionViews, runView } from '../../src/client/views/views.ts';
import { Night } from '../support/night.ts';
import { Driver, UNATTENDED } from '../workflow/driver.ts';

const TWO = [{ title: 'One' }, { title: 'Two' }];
const second = (run) => run.begin('c1').report('complete').check().commit('c2');

test('a note for a committed task points to klique fix, and one for a planned task to the plan', () => {
  const run = new Driver([...TWO, { title: 'Three' }], UNATTENDED).build().commit('c1');
  expect(() => run.move('back', '1', 'Rename it.')).toThrow(
    'Task 1 is committed.\nTo have an agent change it: klique fix 1 --plan plan.md --text "..."',
  );
  expect(() => run.move('back', '3', 'Rename it.')).toThrow(
    'Task 3 is not under way, so no agent would read your note',
  );
});

test('a final review is named as one, and each has a row of its own', () => {
  const tasks = ['1', '1', '2', '2'].map((section, index) => ({ title: `Part ${index + 1}`, section }));
  const run = new Night(tasks, { ...UNATTENDED, fix_gate_mode: 'gated', final_review: true, after_pr: 'continue' });
  second(run.open().build().commit('c1')).begin('c2').check();
  expect(runView(run.run).tasks.find(({ address }) => address === '3').wait.text).toBe('waits for the final review');
  run.report('needs-changes');
  expect(run.question.text.split('\n')[0]).toBe('Final review of PR 1 — the final reviewer asks for changes');
  run.answer('skip').result({ kind: 'discarded' }).result({ kind: 'recorded' });
  second(run.open(['1']).build().commit('c1'))
    .begin('c2')
    .check();
  const rows = run.summary().tasks.filter((task) => task.is_final_review);
  expect(rows.map(({ title }) => title)).toEqual(['Final review of PR 1', 'Final review of PR 2']);
});

test("the history calls a final review no task, but a plan's own task with that id stays one", () => {
  const run = second(new Driver(TWO, { ...UNATTENDED, final_review: true }).build().commit('c1'))
    .begin('c2')
    .check();
  expect(run.history.at(-1)).toBe('The final review: with the final reviewer');
  const own = new Driver([{ title: 'Last', id: 'final', address: 'final' }], UNATTENDED).begin();
  expect(own.history.at(-1)).toBe('Task final: Last — implementing');
});

test('flags that a later run adds are in the history, and those that it repeats are not', () => {
  const run = new Driver(TWO, UNATTENDED, { yes: true }).begin();
  const flags = { yes: true, gate: 'deferred', look_ahead: 2, fast: false };
  run.request({ flags }).request({ flags });
  expect(run.history.filter((text) => text.startsWith('From now on'))).toEqual([
    'From now on: --gate deferred --no-fast --look-ahead 2',
  ]);
});

test('a task that a comment has taken off its branch is neither "planned" nor "committed"', () => {
  const run = second(new Driver(TWO, { reviews: [], task_gate_mode: 'deferred' }).build().commit('c1'));
  const { id } = run.task('2').approval;
  run.answer('comment', 'Rename it.').result({ kind: 'rewound', tip: 'base', keys: ['t1', 't2'] });
  const task = runView(run.run).tasks[1];
  expect([stageLabel(task), task.activity]).toEqual(['approve?', 'will be replayed']);
  const [question] = questionViews(run.run);
  expect([question.id, question.text.split('\n')[0]]).toEqual([
    id,
    'Task 2: Two — waits for your approval, and is off its branch until it is replayed',
  ]);
});

test('a task that is added to the plan is in the history', () => {
  const run = new Driver(TWO, UNATTENDED).begin().edit([...TWO, { title: 'Three' }]);
  expect(run.history).toContain('The plan changed: 1 task added, 0 removed.');
});
