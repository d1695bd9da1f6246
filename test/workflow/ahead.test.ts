import { describe, expect, test } from 'vitest';
import { runView } from '../../src/client/views/views.ts';
import { Driver, UNATTENDED } from './driver.ts';

const PARALLEL = { ...UNATTENDED, parallel: 2 };
const WAVE = [
  { title: 'One', batch: 'wave' },
  { title: 'Two', batch: 'wave' },
];

test('a task that is run alone does not start an earlier one to get its turn', () => {
  const run = new Driver(WAVE, PARALLEL).begin().on('2').begin().on('1').move('reset', '1').pause();
  run.result({ kind: 'discarded' }).resume('2').on('2').report('complete').check();
  expect([run.doing, run.task('1').work]).toEqual([['commit'], null]);
});

test('tasks of two sections that list one file do not overlap', () => {
  const tasks = ['1', '2'].map((section) => ({ title: `Part ${section}`, section, paths: ['a.ts'] }));
  const run = new Driver(tasks, PARALLEL).mark('2', 'pending').open().open();
  expect([run.run.deliveries[1].base, run.task('2').work]).toEqual([expect.anything(), null]);
});

test('a fix never starts in a slot', () => {
  const run = new Driver(WAVE, { ...UNATTENDED, reviews: ['spec'], look_ahead: 1 }).build().report('approved');
  run.commit('c1').fix('1').send({ type: 'stopped' }).result({ kind: 'halted' }).resume();
  run.on('2').begin('c1').report('complete').check();
  expect([run.task('2').phase, run.task('F1').work]).toEqual(['spec_review', null]);
});

test('nothing lands while a commit that was cut short may be on the branch', () => {
  const run = new Driver(WAVE, PARALLEL).begin().on('2').build().on('1').report('complete').check();
  expect(run.move('back', '1', 'Not yet.').edit([WAVE[1], WAVE[0]]).doing).toEqual(['agent']);
  expect(run.edit([WAVE[1]]).doing).toEqual(['discard']);
  expect(run.result({ kind: 'discarded' }).doing).toEqual(['commit']);
});

test('a task that is held leaves its turn to another at once', () => {
  const tasks = [WAVE[0], { ...WAVE[1], hold: 'It has an open question.' }, { title: 'Three', batch: 'wave' }];
  const run = new Driver(tasks, PARALLEL).begin();
  expect([run.question.task.address, run.doing]).toEqual(['2', ['agent', 'begin']]);
});

test('a final review waits for room like any task', () => {
  const tasks = ['1', '1', '2', '2'].map((section, index) => ({ title: `Part ${index}`, section, batch: 'wave' }));
  const run = new Driver(tasks, { ...PARALLEL, parallel: 4, final_review: true }).mark('2', 'pending').open().open();
  run.on('3').begin().on('1').build().commit('c1').on('2').begin('c1').report('complete').check();
  expect(run.edit(null, { parallel: 2 }).commit('c2').run.tasks).toHaveLength(4);
  expect(run.on('3').report('blocked').task('final').work.step.kind).toBe('begin');
});

describe('a task that has not begun', () => {
  const wave = (size, batch = 'wave') => Array.from({ length: size }, (_, at) => ({ title: `${batch} ${at}`, batch }));
  const waits = ({ run }: Driver) =>
    runView(run).tasks.flatMap((task) => (task.under_way ? [] : (task.activity ?? task.blocked_by)));

  test('and needs no other waits for the branch, and then for a slot', () => {
    const run = new Driver(wave(4), { ...PARALLEL, parallel: 3 }).answer('yes');
    expect(waits(run)).toEqual(Array(3).fill('waits for its branch to be ready'));
    expect(waits(run.begin())).toEqual(['waits for a free slot']);
    expect(runView(run.run).tasks[3]).toMatchObject({ blocked: false, blocked_by: null });
  });

  test('is blocked by the last task that it needs', () => {
    const [first, second, third, fourth] = wave(4);
    const tasks = [
      { ...first, paths: ['a.ts'] },
      second,
      { ...third, paths: ['a.ts'] },
      { ...fourth, depends_on: ['2'] },
    ];
    expect(waits(new Driver([...tasks, ...wave(2, 'next')], PARALLEL).begin())).toEqual(['1', '2', '4', '4']);
  });

  test('is blocked by the section below, though it needs nothing in its own', () => {
    const tasks = wave(4).map((task, at) => ({ ...task, section: at < 2 ? '1' : '2' }));
    expect(waits(new Driver(tasks, PARALLEL).open().begin())).toEqual(['2', '2']);
  });

  test('still cannot be run alone out of turn', () => {
    expect(() => new Driver(WAVE, PARALLEL).resume('2')).toThrow('commits land in plan order');
  });
});

test.each([
  [
    'was reviewed',
    ['spec'],
    (run) => run.report('complete').check().report('approved'),
    'clean',
    'so its reviews hold',
  ],
  ['has no reviewer', [], (run) => run.report('complete').check(), 'clean', 'with the same lines'],
  ['was marked done', ['spec'], (run) => run.move('done', '2'), 'clean', 'on your word alone'],
  ['was marked done and now differs', ['spec'], (run) => run.move('done', '2'), 'changed', 'on your word alone'],
])('the history is true of a replayed task that %s', (_, reviews, finish, outcome, ending) => {
  const run = new Driver(WAVE, { ...PARALLEL, reviews }).begin().on('2').begin();
  finish(run).on('1').move('done', '1').commit('c1');
  run.result({ kind: 'replayed', base: 'c1', from: 'tree', tree: 'new', outcome, conflicts: [], reviews: null });
  expect(run.history.find((text) => text.includes('replayed'))).toMatch(new RegExp(`${ending}$`));
});
