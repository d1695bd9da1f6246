import { describe, expect, test } from 'vitest';
import { commandsOfRun } from '../../src/workflow/consent/commands.ts';
import { mayReplay } from '../../src/workflow/delivery/replaying.ts';
import type { ResultOf } from '../../src/workflow/events.ts';
import type { Settings } from '../../src/workflow/state.ts';
import { Driver, UNATTENDED } from './driver.ts';

const TASKS = [
  { title: 'A', section: '1', checks: ['check-a'] },
  { title: 'B', section: '1' },
  { title: 'C', section: '2' },
  { title: 'D', section: '3', checks: ['check-d'] },
];
const NEW_BASE = { name: 'main', commit: 'newer' };

/** Two sections are out, and the third is not asked for. A sync of the first has begun. */
function syncing(settings: Partial<Settings> = {}) {
  const run = new Driver(TASKS, { ...UNATTENDED, push_remote: 'origin', ...settings });
  run.open().build().commit('a').build().commit('b').publish().result({ kind: 'recorded' }).answer('continue');
  run.open(['1']).build().commit('c').publish().result({ kind: 'recorded' }).answer('close');
  run.stored((stored) => {
    stored.watch = { is_agreed: true, trouble: null };
  });
  return run.send({ type: 'sync_requested' }).stored((stored) => {
    stored.deliveries[0].follows_base = true;
    stored.deliveries[1].errand = null;
  });
}

function synced(run: Driver, changes: Partial<ResultOf<'synced'>> = {}): Driver {
  const { base, stacked_on, tip, pushed, pr } = run.run.deliveries.find(({ id }) => id === run.run.job.delivery);
  return run.result({ kind: 'synced', base, stacked_on, tip, pushed, pr, placements: [], isBehind: false, ...changes });
}

function replay(run: Driver, conflicts: string[] = []): Driver {
  const base = run.run.deliveries[0].tip;
  const outcome = conflicts.length > 0 ? 'changed' : 'clean';
  return run.begin(base).result({ kind: 'replayed', base, from: 'old', tree: 'new', outcome, conflicts, reviews: [] });
}

const keysOf = (run: Driver, order: string[]) => order.map((address) => run.task(address).key);
const doing = (run: Driver) => `${run.doing} ${run.run.job?.delivery ?? run.run.tasks.find(({ work }) => work)?.title}`;

function stepsOfReplay(order = ['1', '2']): ((run: Driver) => Driver)[] {
  return [
    (run) => synced(run, { conflict: { base: 'main', paths: ['a.ts'], keys: keysOf(run, order), follows: true } }),
    (run) => run.result({ kind: 'rewound', tip: run.run.base.commit, keys: keysOf(run, order) }),
    (run) => synced(run, { base: NEW_BASE, tip: NEW_BASE.commit }),
    (run) => replay(run, ['a.ts']).report('complete').check().commit('a2'),
    (run) => replay(run).check().commit('b2'),
    (run) => synced(run),
    (run) => run.publish(),
    (run) => synced(run),
  ];
}

const after = (steps: number, run = syncing()) =>
  stepsOfReplay()
    .slice(0, steps)
    .reduce((one, step) => step(one), run);

describe('a restack that conflicts while the run watches', () => {
  test('is replayed task by task, then pushed, and then those above are synced', () => {
    const run = syncing();
    expect(stepsOfReplay().map((step) => doing(step(run)).trim())).toEqual([
      ...['rewind 1', 'sync 1', 'begin A', 'begin B', 'sync 1', 'publish 1', 'sync 2'],
      'undefined',
    ]);
    expect(run.run).toMatchObject({ mode: 'running', errand: { status: 'done', back_to: 'finished' } });
    expect(run.run.deliveries[0]).toMatchObject({ watch_rounds: 1, follows_base: false, pushed: 'b2' });
    expect(run.task('4').phase).toBe('planned');
  });

  test('follows the base until the branch has moved', () => {
    expect([1, 2, 3].map((steps) => after(steps).run.deliveries[0].follows_base)).toEqual([true, true, false]);
  });

  test.each([
    [1, 'rewind 1'],
    [2, 'sync 1'],
    [3, 'begin A'],
    [4, 'begin B'],
    [5, 'sync 1'],
  ])('goes on after a stop at step %i', (steps, next) => {
    const run = after(steps).send({ type: 'stopped' });
    if (run.doing.includes('halt')) run.result({ kind: 'halted' });
    expect(run.run.mode).toBe('stopped');
    expect(doing(run.resume().answer('yes'))).toBe(next);
  });

  test('comes before the sync of a branch above, also after a stop', () => {
    expect(doing(after(2).send({ type: 'stopped' }).send({ type: 'sync_requested' }))).toBe('sync 1');
  });

  test('builds a task afresh that the person resets, before any push', () => {
    expect(doing(replay(after(3).move('reset', '2')).check().commit('a2'))).toBe('begin B');
  });

  test('keeps the order of the commits, also where tasks run side by side', () => {
    const run = syncing().edit(null, { parallel: 2 });
    for (const step of stepsOfReplay(['2', '1']).slice(0, 3)) step(run);
    expect(doing(replay(run).check())).toBe('commit B');
  });

  test('sends a task back whose check fails, and has it wait for no task whose commit came later', () => {
    const run = syncing({ verify: ['test'] }).edit(null, { fast: true });
    for (const step of stepsOfReplay(['2', '1']).slice(0, 3)) step(run);
    expect(doing(replay(run).check('test'))).toBe('agent B');
  });

  test('asks at a deferred gate before the commit, as the push follows at once', () => {
    const run = replay(after(3).edit(null, { task_gate_mode: 'deferred' }), ['a.ts']);
    expect([run.report('complete').check().question.kind, run.task('1').commit]).toEqual(['task_gate', null]);
  });

  test("needs a yes to the replayed tasks' commands, and to no others of the plan", () => {
    const commands = commandsOfRun(after(2).run);
    expect(commands).toEqual(expect.arrayContaining(['check-a', 'git push origin', 'agent']));
    expect(commands).not.toContain('check-d');
  });

  test('leaves the tasks done when the pull request is merged meanwhile', () => {
    const run = after(2).result({ kind: 'merged', ids: ['1'] });
    expect(['1', '2'].map((address) => run.task(address))).toMatchObject([
      { phase: 'done', commit: 'a', skipped: false },
      { phase: 'done', commit: 'b', skipped: false },
    ]);
  });

  test('is allowed only while watching, and for max_fix_rounds', () => {
    const { run } = syncing({ max_fix_rounds: 1 });
    const [fresh] = run.deliveries;
    const used = { ...fresh, watch_rounds: 1 };
    expect([mayReplay(run, fresh), mayReplay(run, used), mayReplay({ ...run, watch: null }, fresh)]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe('what a job learns of the forge', () => {
  test('a closed pull request gets no push, and the one above is told', () => {
    const run = synced(syncing(), { isClosed: true, tip: 'unpushed' });
    expect([run.doing, run.run.deliveries[0].is_closed]).toEqual([[], true]);
    expect(run.history.join('\n')).toContain('PR 2 builds on PR 1, which was closed');
  });

  test.each([[{ kind: 'outdated', ids: ['2'] }], [{ kind: 'merged', ids: ['1'] }]] as const)(
    'a push that finds %j waits for a sync',
    (found) => {
      const run = synced(syncing()).fix('2').build().commit('f');
      expect(doing(run.result({ ...found, ids: [...found.ids] }))).toBe('sync 2');
    },
  );
});
