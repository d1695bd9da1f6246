import { expect, test } from 'vitest';
import { summaryText } from '../../src/cli/summary/text.ts';
import { MINUTE, Night } from '../support/night.ts';
import { UNATTENDED } from '../workflow/driver.ts';

const ONE = [{ title: 'Parser', checks: ['make test'] }];
const TWO = [...ONE, { title: 'Printer' }];
const REVIEWED = { reviews: ['spec'], task_gate_mode: 'auto', fix_gate_mode: 'auto' };
const UNTOLD = { tokens: null, usd: null };

const minutes = ({ spans }) => spans.map(({ kind, start_ms, end_ms }) => `${kind} ${(end_ms - start_ms) / MINUTE}`);

test("each minute of a run goes to one stage or wait, and every round's findings are kept", () => {
  const night = new Night(ONE, { ...REVIEWED, task_gate_mode: 'gated' });
  night.after(3).answer('yes').after(1).begin().agent(10, 'complete').after(2).check('make test');
  night.agent(4, 'complete').after(2).check();
  night.agent(5, 'needs-changes', { summary: 'Close.', issues: ['One\n- with a list', 'Two'], notes: ['Minor'] });
  night
    .agent(6, 'complete')
    .after(2)
    .check()
    .agent(7, 'approved', { issues: ['A nit'] });
  night.after(400).answer('yes').after(1).commit().after(30);

  const summary = night.summary();
  const [task] = summary.tasks;
  expect(minutes(task).join(', ')).toBe(
    'klique 1, implement 10, checks 2, fix 4, checks 2, review 5, fix 6, checks 2, review 7, person 400, klique 1',
  );
  expect(minutes(summary)).toEqual(['person 3', 'person 30']);
  expect(summary.totals.elapsed_ms).toBe(473 * MINUTE);
  expect(Object.values(summary.totals.time_ms).reduce((a, b) => a + b)).toBe(473 * MINUTE);
  expect(task).toMatchObject({ fix_rounds: 2, checks: [{ command: 'make test', passed: true }] });
  expect(task.findings).toMatchObject([
    { round: 1, by: 'checks', approved: false, summary: 'check failed: make test (exit status 1)' },
    { round: 2, by: 'spec reviewer', summary: 'Close.', issues: ['One\n- with a list', 'Two'], notes: ['Minor'] },
    { round: 3, by: 'spec reviewer', approved: true, summary: '', issues: [], notes: ['A nit'] },
  ]);
});

test("time in which the run was paused, stopped or lost to a reboot is no agent's", () => {
  const night = new Night(ONE, REVIEWED).begin();
  night.after(2).pause().agent(3, 'complete').after(60).resume().after(1).check();
  night.after(4).stop().after(120).resume().agent(5, 'needs-changes');
  night.after(300).send({ type: 'paused', why: 'environment_lost' }).after(10).resume().after(6);
  const summary = night.summary();
  expect(minutes(summary.tasks[0]).join(', ')).toBe(
    'implement 5, idle 60, checks 1, review 4, idle 120, review 5, idle 310, fix 6',
  );
  expect(summary.spans).toEqual([]);
  expect(summary.verdict).toEqual({ state: 'running', text: 'Still running: 0 of 1 task done.' });
});

test('the clock stops with the run, and the verdict says why nothing goes on', () => {
  const night = new Night(TWO, UNATTENDED).build().commit().begin().after(5);
  expect(night.summary(false).verdict.text).toBe('Interrupted: 1 of 2 tasks done.');
  const summary = night.stop().after(600).summary();
  expect(summary.totals.elapsed_ms).toBe(5 * MINUTE);
  expect(summary.verdict).toEqual({ state: 'needs_you', text: 'Stopped: 1 of 2 tasks done.' });
  expect(summary.concerns).toMatchObject([{ kind: 'run', command: 'klique run plan.md' }]);
});

test('overrides, unverified steps and skipped tasks are in the verdict, and no unrun check looks passed', () => {
  const night = new Night([...TWO, { title: 'Docs' }], UNATTENDED, { yes: true });
  night.begin().after(1).move('done', '1').commit();
  night
    .begin()
    .agent(1, 'complete', { unverified: ['Look at it'] })
    .check()
    .commit();
  night.begin().move('skip', '3').result({ kind: 'discarded' });
  const summary = night.summary();
  expect(summary.verdict.text).toBe(
    'Finished, but take a look: 2 of 3 tasks done, 1 overridden, 1 skipped, 1 step to verify.',
  );
  expect(summary.concerns.map(({ kind, command }) => [kind, command])).toEqual([
    ['override', 'klique diff 1 --plan plan.md'],
    ['unverified', null],
    ['skipped', 'klique task reset 3 --plan plan.md'],
  ]);
  expect(summaryText(summary)).toMatch(/! 1 {2}Parser.*○ make test \(not run\).*✓ 2 {2}Printer.*no checks/s);
});

test('a cost that is not known is unknown or a lower bound, and a known cost of nothing is 0', () => {
  const night = new Night(TWO, REVIEWED).begin().agent(1, 'complete', { spent: UNTOLD });
  expect(night.summary().totals.usage).toMatchObject({ usd: null, tokens: null, attempts_without_usd: 1 });
  expect(summaryText(night.summary())).not.toContain('$');
  expect(summaryText(night.summary()).match(/^.*unknown/gm)).toEqual(['  Tokens  unknown', '  Cost    unknown']);

  night.check().agent(1, 'approved', { spent: { tokens: { input: 1000, cached: 0, output: 500 }, usd: 0.004 } });
  night
    .commit()
    .begin()
    .agent(1, 'complete', { spent: { tokens: null, usd: 0 } });
  expect(summaryText(night.summary())).toMatch(/tokens at least 1\.5K, cost at least \$0\.004.*, cost \$0\.00\)/s);
  // The reviewer that is now at work has told nothing yet.
  expect(summaryText(night.check().summary())).toContain('at least $0.004 (no cost is known for 2 of 4 attempts)');
});

test('a final review keeps its row, findings and cost once it has left the state', () => {
  const night = new Night(TWO, { ...UNATTENDED, final_review: true }, { yes: true });
  night.build().commit().build().commit().begin().check();
  night
    .agent(9, 'needs-changes', { issues: ['No docs'] })
    .result({ kind: 'discarded' })
    .after(4);
  const { tasks } = night.summary();
  expect(tasks.map(({ address }) => address)).toEqual(['1', '2', 'final', 'F1']);
  expect(tasks[2]).toMatchObject({ is_final_review: true, findings: [{ issues: ['No docs'] }], usage: { usd: 0.5 } });
  expect(minutes(tasks[2])).toEqual(['review 9']);
});

test("a title that reads like one of klique's own lines moves nothing on the timeline", () => {
  const night = new Night([{ title: 'skipped' }, { title: 'with the reviewer' }], UNATTENDED);
  night.begin().agent(2, 'complete').check().commit().begin().after(3);
  expect(night.summary().tasks.map(minutes)).toEqual([['implement 2'], ['implement 3']]);
});

test('a question that outlasts a stop is still a wait for the person', () => {
  const night = new Night(ONE, { ...UNATTENDED, auto_verify: false }).begin().agent(1, 'complete');
  night.after(2).stop().after(3).resume().after(4).answer('yes').after(5);
  expect(minutes(night.summary().tasks[0]).join(', ')).toBe('implement 1, person 2, idle 3, person 4, checks 5');
});

test("the wait goes on while the second of two of the run's questions is open", () => {
  const night = new Night([{ title: 'Parser', section: '1' }], { ...UNATTENDED, push_remote: 'origin' });
  night.open().build().commit().result({ kind: 'failed', problem: 'No forge', cure: '' });
  const failure = night.question.id;
  night.edit(null, { verify: ['make lint'] });
  night.after(2).send({ type: 'answered', id: failure, choice: 'retry', text: null }).after(40).answer('yes');
  expect(night.summary().totals.time_ms).toMatchObject({ person: 42 * MINUTE, klique: 0 });
});

test('a retry in a paused run starts no clock', () => {
  const night = new Night(ONE, UNATTENDED).begin().agent(1, 'blocked');
  night.after(2).pause().answer('retry').after(60).resume().after(3);
  expect(minutes(night.summary().tasks[0]).join(', ')).toBe('implement 1, person 2, idle 60, implement 3');
});

test('the days between two runs of a plan are not work', () => {
  const night = new Night(ONE, UNATTENDED, { yes: true }).build().commit();
  night.after(5000).resume(null, TWO).begin().after(2);
  expect(night.summary().totals.time_ms).toMatchObject({ idle: 5000 * MINUTE, implement: 2 * MINUTE, klique: 0 });
});

test('checks that passed before a task was changed and marked done are shown as old', () => {
  const night = new Night(ONE, REVIEWED).build();
  expect(summaryText(night.summary())).not.toContain('may have changed');
  night.agent(1, 'needs-changes').move('done', '1').commit();
  expect(summaryText(night.summary())).toMatch(/may have changed since these checks ran\s+✓ make test/);
});

test('a usage limit is a wait of its own, named in the verdict, and no finding', () => {
  const night = new Night(ONE, UNATTENDED).begin().after(5);
  night.see({
    kind: 'limited',
    what: 'hit its usage limit',
    screen: '',
    cause: 'limit',
    resetMs: night.now + 90 * MINUTE,
  });
  expect(night.after(30).summary().verdict.text).toMatch(/^Still running: .*task 1 waits until .*usage limit\.$/);
  night.pause().after(20).resume().after(40).see({ kind: 'working' }).agent(3, 'complete');
  const [task] = night.summary().tasks;
  expect(minutes(task).join(', ')).toBe('implement 5, limit 30, idle 20, limit 40, implement 3');
  expect(task.findings).toEqual([]);
});
