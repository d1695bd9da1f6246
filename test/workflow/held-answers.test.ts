import { expect, test } from 'vitest';
import { openQuestions } from '../../src/workflow/queries.ts';
import { Driver } from './driver.ts';

const SECTIONS = [
  { title: 'One', section: '1' },
  { title: 'Two', section: '2' },
];

/** Task 1 waits at its deferred gate, and PR 2 for its name. */
function morning() {
  const settings = { reviews: [], task_gate_mode: 'deferred', push_remote: 'origin', after_pr: 'continue' };
  const run = new Driver(SECTIONS, settings).open().build().commit('c1');
  const [gate, branch] = open(run);
  return { run, gate, branch };
}

const open = (run) => openQuestions(run.run).map(({ id }) => id);
const say = (run, id, choice, text = null) => run.send({ type: 'answered', id, choice, text });
const deliverFirst = (run) => run.publish().result({ kind: 'recorded' });

test('a question that other work goes before comes back with its id', () => {
  const { run, gate, branch } = morning();
  expect(open(say(run, gate, 'yes'))).toEqual([]);
  expect(open(deliverFirst(run))).toEqual([branch]);
  expect(open(run.send({ type: 'stopped' }).resume())).toEqual([branch]);
});

test('an answer meanwhile is held, and the last one counts', () => {
  const { run, gate, branch } = morning();
  say(say(say(run, gate, 'auto'), branch, 'name', 'first'), branch, 'name', 'second');
  expect(run.history.at(-1)).toBe(`Your answer to ${branch}, name, is held until the run gets back to it.`);
  expect([run.doing, run.run.deliveries[1].named]).toEqual([['publish'], false]);
  expect(() => say(run, branch, 'maybe')).toThrow('Its choices are: yes, name.');

  deliverFirst(run);
  expect([run.doing, run.run.deliveries[1].branch, run.run.held_answers]).toEqual([['open'], 'second', []]);
  expect(() => say(run, branch, 'yes')).toThrow('is not open');
});

test('an old id never answers a question that has changed', () => {
  const { run, gate, branch } = morning();
  say(say(run, gate, 'yes'), branch, 'name', 'mine').edit([...SECTIONS, { title: 'Three', section: '2' }]);
  deliverFirst(run);
  expect(run.question).toMatchObject({ kind: 'branch', task_count: 2 });
  expect(run.question.id).not.toBe(branch);
  expect(run.history.at(-1)).toContain(`Your answer to ${branch}, name, is not used`);
  expect(run.run.deliveries[1].named).toBe(false);
  expect(() => say(run, branch, 'yes')).toThrow('is not open');
});

test('a name that is refused is asked for under a new id', () => {
  const { run, branch } = morning();
  say(run, branch, 'name', 'a..b').result({ kind: 'name_refused', problem: 'It has two dots.' });
  expect(open(run)).toHaveLength(2);
  expect(open(run)).not.toContain(branch);
});

test('an answer is held through a sync and through a stop', () => {
  const { run, gate, branch } = morning();
  say(run.send({ type: 'sync_requested' }), branch, 'name', 'mine');
  say(run.send({ type: 'stopped' }), gate, 'yes');
  expect([run.run.mode, run.task('1').approval.id]).toEqual(['stopped', gate]);
  expect(deliverFirst(run.resume()).run.deliveries[1]).toMatchObject({ named: true, branch: 'mine' });
});

test("a failed job's question keeps its id if it fails alike after other work, and its stop is never held", () => {
  const failure = { kind: 'failed', problem: 'No room.', cure: '' };
  const displaced = () => {
    const { run, gate, branch } = morning();
    const [, error] = open(say(run, branch, 'yes').result(failure));
    return { run: say(run, gate, 'yes'), error };
  };
  const again = displaced();
  expect(open(deliverFirst(again.run).result(failure))).toEqual([again.error]);
  // Once it has been answered, the same failure is a new question.
  expect(open(say(again.run, again.error, 'retry').result(failure))).not.toContain(again.error);

  const { run, error } = displaced();
  expect(say(run, error, 'stop').run).toMatchObject({ mode: 'stopped', held_answers: [] });
});
