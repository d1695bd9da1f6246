import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { liveText } from '../../src/cli/follow/live-text.ts';
import { summaryPage } from '../../src/cli/summary/page.ts';
import { summaryText } from '../../src/cli/summary/text.ts';
import { doingOf, gainText, standsOn } from '../../src/client/views/labels.ts';
import { runView } from '../../src/client/views/views.ts';
import { keepSpent } from '../../src/store/attempts.ts';
import { MINUTE, Night } from '../support/night.ts';
import { UNATTENDED } from '../workflow/driver.ts';

const FAST = { fast: true };
const REVIEWED = { reviews: ['spec', 'quality'], task_gate_mode: 'auto', fix_gate_mode: 'auto' };
const CHECKED = { ...UNATTENDED, verify: ['make test'] };

const free = (count) => Array.from({ length: count }, (_, index) => ({ title: `Part ${index + 1}`, needs: [] }));
const said = (status, more = {}) => ({ status, summary: '', issues: [], notes: [], unverified: [], ...more });
const minutes = ({ spans }) =>
  spans.map(({ kind, start_ms, end_ms }) => `${kind} ${(end_ms - start_ms) / MINUTE}`).join(', ');
const waits = (night) => runView(night.run).tasks.map((task) => task.wait && `${task.wait.cause}: ${doingOf(task)}`);

/** A run with `--fast`, in which these tasks' implementers have started. */
function started(tasks, settings, addresses) {
  const night = new Night(tasks, settings, FAST);
  for (const address of addresses) night.on(address).begin();
  return night;
}

/** Records an attempt of the task that ends now. */
function spend(night, address, { op, role }, startedAgo, took = startedAgo) {
  const folder = night.home.run(night.run.id, night.task(address).key, `${op}-${role}`);
  const startedAt = new Date(night.now - startedAgo * MINUTE).toISOString();
  mkdirSync(folder, { recursive: true });
  keepSpent(folder, { op, role, program: 'agent', started_at: startedAt, ms: took * MINUTE, tokens: null, usd: 0.5 });
}

function implemented(night, address, took, report = said('complete')) {
  spend(night, address, night.task(address).work.step, took);
  return night.on(address).see({ kind: 'reported', report });
}

function replay(night, address) {
  const result = { kind: 'replayed', base: 'newer', from: 'tree', tree: 'tree', outcome: 'moved', conflicts: [] };
  return night.on(address).result(result);
}

describe('why a task waits', () => {
  test('a need comes with its reason, and a task that could start lacks a place or is too far down', () => {
    const tasks = free(6);
    tasks[1].needs = [{ address: '1', kind: 'name', via: 'parse\x1b[2J' }];
    tasks[2].needs = null;
    const night = started(tasks, { ...UNATTENDED, parallel: 1 }, ['1']);
    expect(waits(night).map((wait) => wait?.replace(/parse.*\)/, 'parse)'))).toEqual([
      undefined,
      'need: waits for task 1 (it adds parse)',
      "need: waits for task 2 (the plan's order)",
      'implementers: waits for a place: 1 implementer is at work',
      'too_far: waits further down the plan than the next 4 tasks',
      'too_far: waits further down the plan than the next 4 tasks',
    ]);
    expect(waits(night)[1]).not.toContain('\x1b');
    expect(liveText(runView(night.run), null)).toBe(
      '0/6 done · Task 1: the implementer is working · 2: needs 1 · 3: needs 2 · 4: no place',
    );
  });

  test('a task under way waits for a place to be checked, for work that it lacks, or for its turn', () => {
    const night = started(free(4), { ...CHECKED, parallel_checks: 1 }, ['1', '2', '3', '4']);
    night.on('4').report('complete').check();
    implemented(night, '3', 0, said('blocked', { needs: ['1'] })).result({ kind: 'halted' });
    night.on('1').report('complete').on('2').report('complete');
    expect(waits(night)).toEqual([
      null,
      'checks: waits for a place: 1 task is being checked',
      'held_back: waits for task 1, as its implementer needs that work',
      'turn: waits for task 3',
    ]);
    expect(liveText(runView(night.run), null)).toBe(
      '0/4 done · 1: verifying · 2: no place · 3: held back for 1 · 4: ready',
    );
  });

  test('a task names all that it stands on, and ahead_of is the last of them', () => {
    const needs = ['1', '2'].map((address) => ({ address, kind: 'stated', via: null }));
    const night = started([...free(2), { title: 'Both', needs }], REVIEWED, ['1', '2']);
    night.on('1').report('complete').check().on('2').report('complete').check();
    const [first, , last] = runView(night.run).tasks;
    expect(last).toMatchObject({ ahead_of: '2', stands_on: ['1', '2'] });
    expect(standsOn(last)).toBe('ahead of tasks 1, 2');
    expect(first.agent).toMatchObject({ role: 'spec reviewer', second: { role: 'quality reviewer' } });
  });
});

describe('the timeline', () => {
  test('two reviews at once are one stage and two attempts, each drawn as long as it took', () => {
    const night = started(free(1), REVIEWED, ['1']);
    implemented(night.after(10), '1', 10).check().after(6);
    expect(night.summary().totals.usage.attempts).toBe(3);
    const { step } = night.task('1').work;
    spend(night, '1', step, 6, 2);
    spend(night, '1', step.second, 6);
    const status = { kind: 'reported', report: said('approved') };
    night.result({ kind: 'agent', status, second: said('approved'), held: false, session: null, typed: [] });

    const summary = night.summary();
    expect(minutes(summary.tasks[0])).toBe('implement 10, review 6');
    expect(summary.totals.usage).toMatchObject({ attempts: 3, usd: 1.5, attempts_without_usd: 0 });
    expect(summaryPage(summary)).toMatch(/y="0%".*?<title>spec reviewer: 2 min.*?y="54%".*?quality reviewer: 6 min/);
    expect(summary.totals.gain).toBeNull();
  });

  test("a wait for a place is not the checks' time, and a pause in it is no wait for a place", () => {
    const night = started(free(2), { ...CHECKED, parallel_checks: 1 }, ['1', '2']).after(10);
    night.on('1').report('complete').on('2').report('complete');
    night.after(2).pause().after(1).on('1').check().after(60).resume();
    night.after(4).on('2').check();
    expect(minutes(night.summary().tasks[1])).toBe('implement 10, place 2, idle 61, checks 4');
  });

  test("an implementer's wrong guess is named with its cost, and is no fix round", () => {
    const night = started(free(2), UNATTENDED, ['1', '2']).after(3);
    implemented(night, '2', 3, said('blocked', { needs: ['1'], issues: ['No parser'] })).result({ kind: 'halted' });
    implemented(night.after(7), '1', 10).check();
    implemented(replay(night, '2').after(5), '2', 5);

    const summary = night.summary();
    expect(minutes(summary.tasks[1])).toBe('implement 3, held_back 7, implement 5');
    expect(summary.tasks[1].wrong_guesses).toMatchObject([
      { lacked: ['1'], found_by: 'implementer', said: 'No parser' },
    ]);
    const line = 'Wrong guess: it lacked task 1. Its implementer said so after 3 min and $0.50, and it waited 7 min.';
    expect(summaryText(summary)).toContain(line);
    expect(summaryPage(summary)).toContain(line);
    expect(summaryText(summary)).toContain('3 attempts, 0 fix rounds, 1 wrong guess');
  });

  test('checks that fail for want of earlier work have sent nothing back', () => {
    const night = started(free(2), CHECKED, ['1', '2']).after(4);
    implemented(night, '2', 4).after(2).check('make test');
    implemented(night.after(4), '1', 10).after(2).check();
    replay(night, '2').after(2).check();

    const task = night.summary().tasks[1];
    expect(minutes(task)).toBe('implement 4, checks 2, held_back 6, replay 2');
    expect(task.findings).toEqual([]);
    expect(task.wrong_guesses).toMatchObject([{ found_by: 'checks', spent_ms: 2 * MINUTE, waited_ms: 6 * MINUTE }]);
  });

  test('a fix round that a wrong guess breaks off counts once', () => {
    const night = started(free(2), { ...REVIEWED, reviews: ['spec'] }, ['1', '2']);
    night.on('2').report('complete').check().report('needs-changes').after(1);
    implemented(night, '2', 1, said('blocked', { needs: ['1'] })).result({ kind: 'halted' });
    night.after(2).on('1').report('complete').check();
    const task = replay(night, '2').after(3).summary().tasks[1];
    expect(minutes(task)).toBe('fix 1, held_back 2, fix 3');
    expect(task.fix_rounds).toBe(1);
  });
});

describe('the gain', () => {
  test('leaves out a stop, and the time in which only the person was waited for', () => {
    const night = started(free(3), { reviews: [], task_gate_mode: 'gated' }, ['1', '2', '3']).after(20);
    night.send({ type: 'stopped' });
    for (const address of ['1', '2', '3']) night.on(address).result({ kind: 'halted' });
    night.after(500).resume().after(10);
    for (const address of ['1', '2', '3']) night.on(address).report('complete').check();

    const summary = night.after(300).summary();
    expect(summary.totals.gain).toEqual({ agents_ms: 90 * MINUTE, run_ms: 30 * MINUTE, factor: 3 });
    expect(summaryText(summary)).toContain('3.0 times faster than its agents one after another (1 h 30 min)');
  });

  test("an attempt's hours at a dialog are not its agent's time", () => {
    const night = started(free(2), UNATTENDED, ['1', '2']).after(10);
    night.on('1').see({ kind: 'dialog', what: 'asks for permission' });
    implemented(night, '2', 10).check().after(400).on('1').see({ kind: 'working' });
    implemented(night.after(5), '1', 415);
    expect(night.summary().totals.gain).toMatchObject({ agents_ms: 25 * MINUTE, run_ms: 15 * MINUTE });
  });

  test('is not mentioned when tasks ran in order, and is not called one when there is none', () => {
    const night = new Night(free(2), UNATTENDED).begin().agent(5, 'complete').check().commit();
    expect(summaryText(night.begin().agent(5, 'complete').summary())).not.toContain('faster');
    expect(gainText({ agents_ms: MINUTE, run_ms: 2 * MINUTE, factor: 0.5 })).toMatch(/^No faster than/);
  });
});
