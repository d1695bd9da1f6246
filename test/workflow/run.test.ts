import { describe, expect, test } from 'vitest';
import { blockers } from '../../src/workflow/parallel/waiting.ts';
import { gateMode } from '../../src/workflow/queries.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { agent, settingsWith } from './facts.ts';

const TWO = [{ title: 'A' }, { title: 'B', checks: ['check-b'] }];

describe('blocking', () => {
  const PHASES = [
    { title: 'A', group: 'Phase 1' },
    { title: 'B', group: 'Phase 1' },
    { title: 'C', group: 'Phase 2' },
  ];
  const pairs = ({ run }: Driver) => [...blockers(run)].map(([key, by]) => `${key} by ${by.key}`);

  test('a task waits for the open task before it, across phases', () => {
    const run = new Driver(PHASES);
    expect(pairs(run)).toEqual(['t2 by t1', 't3 by t2']);
    expect(() => run.resume('3')).toThrow('Task 3 is blocked by Task 2: B');
  });

  test('a task that is done or skipped blocks nothing', () => {
    expect(pairs(new Driver([{ ...PHASES[0], marked_done: true }, ...PHASES.slice(1)]).move('skip', '2'))).toEqual([]);
  });

  test('a task that is put ahead of the one under way waits for it', () => {
    expect(pairs(new Driver([TWO[0]]).begin().edit([{ title: 'First' }, TWO[0]]))).toEqual(['t2 by t1']);
  });
});

describe("the task gate's mode", () => {
  test('comes from --gate, else --yes, else the config', () => {
    expect(gateMode(new Driver(TWO, { task_gate_mode: 'auto' }, { gate: 'gated', yes: true }).run)).toBe('gated');
    expect(gateMode(new Driver(TWO, { task_gate_mode: 'gated' }, { yes: true }).run)).toBe('auto');
    expect(gateMode(new Driver(TWO, { task_gate_mode: 'auto' }).run)).toBe('auto');
    expect(gateMode(new Driver(TWO, { task_gate_mode: 'gated' }).run)).toBe('gated');
  });

  test('is auto from the answer auto on, whatever the config and an earlier --gate say', () => {
    const run = new Driver(TWO, { reviews: [] }, { gate: 'gated' }).build().answer('auto').commit();
    expect(run.build().doing).toEqual(['commit']);
  });
});

test("a task's own reviews stand in for the config's, and the start question says so", () => {
  const agents = { ...settingsWith().agents, quality_review: agent('critic') };
  const tasks = [{ title: 'A', reviews: [] }, { title: 'B', reviews: ['quality'] }, { title: 'C' }];
  const run = new Driver(tasks, { reviews: ['spec'], task_gate_mode: 'auto', agents });
  expect(run.question.text).toMatch(/critic[\s\S]*about 5 agent runs[\s\S]*task 1 +none\n +task 2 +quality/);
  expect(run.build().doing).toEqual(['commit']);
  expect(run.commit().build().task('2').work.step.role).toBe('quality-reviewer');
  expect(run.report('approved').commit().build().task('3').work.step.role).toBe('spec-reviewer');
});

describe('commands', () => {
  test('a check that several tasks share is shown once', () => {
    const checks = [['make test'], ['make test', 'make lint'], ['make test', 'make lint'], ['make test', 'make docs']];
    const run = new Driver(checks.map((own, index) => ({ title: `Part ${index}`, checks: own })));
    expect(run.question.text).toMatch(/will run:\n +4 tasks +make test\n +tasks 2, 3 +make lint\n +task 4 +make docs$/);
  });

  test("a task's check that is also the project's is shown once", () => {
    const run = new Driver([{ title: 'Part', checks: ['make test'] }], { verify: ['make test'] });
    expect(run.question.text).toMatch(/will run:\n +every task +make test$/);
  });

  test('the start question follows a task that is skipped', () => {
    expect(new Driver(TWO).move('skip', '2').question.text).toContain('Run 1 task of');
  });

  test('a new program for the review under way is asked about, though the config has dropped that review', () => {
    const agents = { ...settingsWith().agents, spec_review: agent('unseen') };
    const run = new Driver(TWO).build().edit(null, { reviews: [], agents });
    expect(run.doing).toEqual([]);
    expect(run.question.text).toContain('unseen');
    expect(run.answer('yes').doing).toEqual(['agent']);
  });
});

describe('stop and pause', () => {
  test('an implementer that has finished does not run again after a stop', () => {
    const run = new Driver(TWO, { auto_verify: false }).begin().report('complete').stop().resume();
    expect(run.answer('yes').doing).toEqual(['check']);
  });

  test('a dialog closes by itself while a pause lets the stage finish', () => {
    const run = new Driver(TWO).begin().pause().see({ kind: 'dialog', what: 'asks for permission' });
    expect(run.see({ kind: 'working' }).question).toBeUndefined();
    expect(run.report('complete').doing).toEqual([]);
  });

  test('a stopped run stays stopped when its environment is lost', () => {
    const run = new Driver(TWO).begin().pause().stop().send({ type: 'paused', why: 'environment_lost' });
    expect(run.run).toMatchObject({ mode: 'stopped', finishing: [] });
  });
});

describe('a task that leaves the plan', () => {
  test('lands if its commit is being made', () => {
    expect(new Driver(TWO, UNATTENDED).build().edit([TWO[1]]).doing).toEqual(['commit']);
  });

  test('is taken out if its commit was only waiting', () => {
    const waiting = () => new Driver(TWO, { reviews: [] }).build().pause().answer('yes');
    expect(waiting().edit([TWO[1]]).doing).toEqual(['discard']);
    expect(waiting().resume(null, [TWO[1]]).doing).toEqual(['discard']);
  });

  test('is done, and not skipped as well, when the plan marks it while it is being skipped', () => {
    const run = new Driver(TWO)
      .begin()
      .move('skip', '1')
      .edit([{ title: 'A', marked_done: true }, TWO[1]]);
    expect(run.result({ kind: 'discarded' }).task('1')).toMatchObject({ phase: 'done', skipped: false });
  });
});

test.each([
  ['pr', 'first'],
  ['task', null],
])('with the context %s, the second task starts on the conversation %s', (context, session) => {
  const run = new Driver(TWO, { ...UNATTENDED, context }).begin();
  const report = { status: 'complete', summary: '', issues: [], notes: [], unverified: [] };
  run.result({ kind: 'agent', status: { kind: 'reported', report }, held: false, session: 'first', typed: [] });
  run.check().commit().begin();
  expect(run.task('2').work.step).toMatchObject({ role: 'implementer', session });
});
