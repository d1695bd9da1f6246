import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { allRunsText } from '../../src/cli/summary/all-runs-text.ts';
import { summaryText } from '../../src/cli/summary/text.ts';
import { allRunsOf, readAllRuns } from '../../src/client/summary/all-runs.ts';
import { StateFile } from '../../src/store/state-file.ts';
import { EVENING, MINUTE, Night } from '../support/night.ts';
import { UNATTENDED } from '../workflow/driver.ts';
import { SEED } from '../workflow/facts.ts';

const start = () => new Night([{ title: 'Parser' }], UNATTENDED, { yes: true }).begin();
const all = (...nights) =>
  allRunsOf(
    nights.map((night) => night.summary(true, new Map(), true)),
    [],
    EVENING,
  );

test('the runs come by how much they need the person, with their alerts, overrides and cost', () => {
  const clean = start().agent(10, 'complete').check().commit();
  const forced = start().agent(20, 'complete').move('done', '1').commit();
  const flaky = start().agent(5, 'complete');
  flaky.result({ ...flaky.checking(), signs: [{ kind: 'flaky', path: null, text: 'It failed once.', id: 'flaky' }] });
  const found = all(clean, start(), forced, flaky.commit(), start().agent(1, 'blocked'));

  expect(found.verdict.text).toBe(
    'Needs you: 1 run waiting for you, 1 under way, 3 finished; 1 open question, 1 alert.',
  );
  expect(found.runs.map(({ verdict }) => verdict.state)).toEqual([
    ...['needs_you', 'done_with_concerns', 'done_with_concerns', 'running', 'done'],
  ]);
  expect(found.totals).toMatchObject({ runs: 5, tasks: 5, done: 3, usage: { usd: 2, attempts_without_usd: 1 } });
  const text = allRunsText(found);
  expect(text).toMatch(
    /What needs you.*klique answer q1 retry.*\nRuns.*is overridden.*It failed once.*at least \$2\.00/s,
  );
  expect(text).toContain(`klique -C ${forced.run.repo} diff 1 --plan plan.md`);
  expect(text).toContain('20 min, cost $0.50');
  expect([all(clean), all(clean, forced), all(forced, start())].map(({ verdict }) => verdict.text)).toEqual([
    'Finished: 1 run finished.',
    'Finished, but take a look: 2 runs finished.',
    'Still running: 1 run under way, 1 finished.',
  ]);
});

test.each([
  [23, 1],
  [25, 0],
])('a run that ended %i hours ago is listed %i times, however lately it was saved', async (hours, listed) => {
  const night = start();
  const ended = new Date(Date.now() - hours * 3_600_000).toISOString();
  const { home, state } = night.agent(1, 'complete').check().commit();
  const path = home.run(night.run.id, 'history.jsonl');
  writeFileSync(path, readFileSync(path, 'utf8').replace(/(?<="at":")[^"]+/g, ended));
  const [plan] = Object.keys(state.plans);
  new StateFile(home).save({ ...state, plans: { [plan]: { ...night.run, repo: home.folder } } }, plan);
  const found = await readAllRuns({ home, folder: home.folder, env: null });
  expect([found.runs.length, found.unreadable]).toEqual([listed, []]);
});

function queued(wait) {
  const queue = { stack_on: wait.why === 'turn' ? null : { id: 'a', name: wait.name } };
  const night = new Night([{ title: 'Parser' }], UNATTENDED).request({ seed: SEED, queue });
  return night.answer('yes').send({ type: 'queue_moved', wait }).after(180);
}

test('queued runs come in their order, and one that is held points to the run below it', () => {
  const [second, first] = [2, 1].map((position) => queued({ why: 'turn', name: `before-${position}.md`, position }));
  const found = all(second, first, start(), queued({ why: 'held', name: 'below.md', position: 3 }));
  expect(found.verdict.text).toBe('Needs you: 1 run waiting for you, 1 under way, 2 queued.');
  expect(found.runs.map(({ verdict }) => verdict.text.split(':')[0])).toEqual([
    ...['Queued', 'Still running', 'Queued, and starts after before-1.md', 'Queued, and starts after before-2.md'],
  ]);
  expect(found.runs[0].concerns).toMatchObject([{ command: `klique -C ${SEED.repo} summary below.md` }]);
});

test("a wait in the queue is not the run's own time", () => {
  const night = queued({ why: 'turn', name: 'other.md', position: 1 }).pause().after(10).resume().after(60);
  night.send({ type: 'queue_moved', wait: null }).result({ kind: 'based', base: SEED.base, below: [] });
  const summary = night.begin().agent(20, 'complete').check().commit().summary();
  expect(summary.totals.time_ms).toMatchObject({ queue: 240 * MINUTE, idle: 10 * MINUTE, klique: 0 });
  expect(summaryText(summary)).toContain('Time    30 min, plus 4 h 0 min in the queue, from');
});

test('an alert that an agent kept needs the person, and one that is only shown does not', () => {
  const withAlert = (level) => {
    const night = start().agent(5, 'complete').check().commit();
    const alert = { kind: 'tests_weakened', level, path: null, text: 'A test is skipped.', id: 'a' };
    night.stored((run) => run.tasks[0].alerts.push(alert));
    return allRunsText(all(night));
  };
  expect(withAlert('back')).toMatch(/What needs you\n.*\n +! Read 1 alert that no agent has undone/);
  expect(withAlert('show')).not.toContain('What needs you');
});
