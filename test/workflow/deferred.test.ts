import { expect, test } from 'vitest';
import { openQuestions } from '../../src/workflow/queries.ts';
import { Driver } from './driver.ts';

const DEFERRED = { reviews: [], task_gate_mode: 'deferred', push_remote: 'origin' };
const TWO = [{ title: 'One' }, { title: 'Two' }];
const SECTIONS = [
  { title: 'One', section: '1' },
  { title: 'Two', section: '2' },
];

/** Both tasks are committed, and wait for the person. */
function morning(tasks = TWO) {
  return new Driver(tasks, DEFERRED).build().commit('c1').begin('c1').report('complete').check().commit('c2');
}

function stacked(settings = {}) {
  const run = new Driver(SECTIONS, { ...DEFERRED, ...settings }).open().build().commit('c1');
  answerKind(run, 'branch', 'yes');
  return run.open(['1']).build().commit('c2');
}

function answerKind(run, kind, choice) {
  const { id } = openQuestions(run.run).find((question) => question.kind === kind);
  return run.send({ type: 'answered', id, choice, text: null });
}

function say(run, address, choice, text = null) {
  return run.send({ type: 'answered', id: run.task(address).approval.id, choice, text });
}

const rewound = (tip, keys) => ({ kind: 'rewound', tip, keys });

function replay(run, base = 'base', outcome = 'clean') {
  const result = { kind: 'replayed', base, from: 'from', tree: 'tree', outcome, conflicts: [], reviews: [] };
  return run.result({ kind: 'begun', base }).result(result);
}

/** Task 1 has been commented on, and both commits have come off. */
function reopened(tasks = TWO) {
  return say(morning(tasks), '1', 'comment', 'Rename it.').result(rewound('base', ['t1', 't2']));
}

test('a comment on a task that has left the plan becomes one more task', () => {
  const run = say(morning().edit([TWO[1]], {}), '1', 'yes');
  run.send({ type: 'answered', id: run.question.id, choice: 'comment', text: 'Rename it.' });
  expect(run.result(rewound('c2', null)).task('F1').extra.assignment.note).toBe('Rename it.');
});

test('a comment that comes during a rewind has more taken off', () => {
  const run = say(say(morning(), '2', 'comment', 'Later.'), '1', 'comment', 'Earlier.');
  expect(run.result(rewound('c1', ['t2'])).doing).toEqual(['rewind']);
  expect(replay(run.result(rewound('base', ['t1']))).task('1').work.feedback.text).toBe('Earlier.');
});

test('a rewind that a stop kept from telling loses neither the comment nor the work', () => {
  const run = say(morning(), '2', 'comment', 'Rename it.').send({ type: 'stopped' }).resume();
  run.result({ kind: 'followed', tip: 'c1', placements: [{ key: 't2', commit: null, overrides: [] }] });
  expect(run.task('2')).toMatchObject({ comment: 'Rename it.', carried: { commit: 'c2' } });
});

test('a second comment is added to one that no implementer has read', () => {
  const run = replay(reopened()).report('complete').check().commit('c3');
  say(replay(run, 'c3', 'clean'), '2', 'comment', 'First.').move('back', '2', 'Mend it.');
  say(run.report('complete').check().commit('c4'), '2', 'comment', 'Second.');
  expect(run.task('2').comment).toBe('First.\n\nSecond.');
});

test('what came off the branch goes back on, though the plan marks it done or holds it', () => {
  const run = reopened().edit([TWO[0], { ...TWO[1], marked_done: true, hold: 'It has an open question.' }]);
  replay(run).report('complete').check().commit('c3');
  expect(run.result({ kind: 'begun', base: 'c3' }).doing).toEqual(['replay']);
});

test('what came off the branch goes back on, though only another task was asked for', () => {
  const run = say(morning().resume('2'), '1', 'comment', 'Rename it.').result(rewound('base', ['t1', 't2']));
  expect(replay(run).task('1').phase).toBe('implementing');
});

test('done commits the work of a task that came off the branch', () => {
  const run = replay(reopened().move('done', '2').move('done', '1'));
  expect(run.doing).toEqual(['commit']);
  expect(run.commit('c3').result({ kind: 'begun', base: 'c3' }).doing).toEqual(['replay']);
});

test('a waiver outlasts a comment', () => {
  const run = new Driver([TWO[0]], { ...DEFERRED, reviews: ['spec'] }).build().move('advance', '1').commit('c1');
  replay(say(run, '1', 'comment', 'Rename it.').result(rewound('base', ['t1'])));
  expect(run.report('complete').check().commit('c2').task('1').overrides).toEqual([
    { kind: 'waived', by: 'spec-reviewer' },
  ]);
});

test('a branch is not pushed while one that it is stacked on is unapproved, whatever tasks.json says now', () => {
  const run = say(stacked().mark('2', 'pending'), '2', 'yes');
  expect(run.doing).toEqual([]);
  expect(say(run, '1', 'yes').doing).toEqual(['publish']);
});

test('after_pr is asked before a section that was built meanwhile on the last one is pushed', () => {
  const run = say(say(stacked({ parallel: 2 }), '2', 'yes'), '1', 'yes');
  run.publish().result({ kind: 'recorded' });
  expect([run.question?.kind, run.doing]).toEqual(['after_pr', []]);
});

test('a move of a task that waits for approval points to its question', () => {
  const run = morning();
  const { id } = run.task('1').approval;
  for (const text of [null, 'Rename it.'])
    expect(() => run.move('back', '1', text)).toThrow(`klique answer ${id} comment --text "..."`);
  expect(() => run.move('advance', '1')).toThrow(`klique answer ${id} yes`);
  expect(() => say(run, '1', 'yes').move('back', '1')).toThrow('revert c1');
});

test('a comment on a task that turns out to be merged is not dropped in silence', () => {
  const run = say(morning(), '1', 'comment', 'Rename it.').result({ kind: 'merged', ids: ['1'] });
  expect(run.history).toContainEqual(expect.stringContaining('Task 1 was merged before your comment was acted on'));
  expect(run.task('1').comment).toBeNull();
});

test('a pull request is not updated while a commit under it is to be amended', () => {
  const run = say(stacked(), '2', 'yes').stored(({ deliveries: [, upper] }) => {
    Object.assign(upper, { pr: { number: 2, url: null }, pushed: 'old' });
  });
  say(run, '1', 'comment', 'Not like this.').stored((stored) => {
    // A sync has come first, and has put the upper branch on the commit.
    stored.job = null;
    stored.deliveries[1].errand = 'update';
  });
  expect(run.run.job).toMatchObject({ kind: 'rewind', delivery: '1' });
});

test('--task has a commit under its branch amended, though tasks.json no longer links the two sections', () => {
  const run = say(stacked(), '2', 'yes').pause();
  say(run, '1', 'comment', 'Not like this.').stored((stored) => {
    Object.assign(stored, { mode: 'running', only: 't2', job: null });
    Object.assign(stored.deliveries[1], { rewind: null });
  });
  expect(run.mark('2', 'pending').stored((stored) => Object.assign(stored, { job: null })).run.job).toMatchObject({
    kind: 'rewind',
    delivery: '1',
  });
});
