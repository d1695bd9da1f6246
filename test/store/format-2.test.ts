import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { summaryOf } from '../../src/client/summary/summary.ts';
import { questionViews, runView } from '../../src/client/views/views.ts';
import { attemptSchema } from '../../src/store/attempts.ts';
import { HistoryReader } from '../../src/store/history.ts';
import { Home } from '../../src/store/home.ts';
import { KnownRuns } from '../../src/store/known-runs.ts';
import { archivedRun, STATE_FORMAT, StateFile } from '../../src/store/state-file.ts';
import { describeEntry } from '../../src/wording/history.ts';
import { apply } from '../../src/workflow/apply.ts';
import { next } from '../../src/workflow/next.ts';
import { evidenceSchema } from '../../src/workflow/state.ts';
import { folderWith } from '../support/folder-with.ts';

// The fixture has the files that a klique of format 2 wrote in one home, by their paths. It is never edited.
const FILES: Record<string, string> = JSON.parse(
  readFileSync(new URL('../fixtures/format-2/files.json', import.meta.url), 'utf8'),
);
const planOf = (name) => `/sandbox/repo/docs/plans/${name}`;

function open() {
  const home = new Home(folderWith(FILES));
  const stored = new KnownRuns(home);
  return { home, stored, runs: stored.list().map(({ plan }) => stored.run(plan)) };
}

test('the newest format has a fixture', () => {
  expect(JSON.parse(FILES['state.json']).version).toBe(STATE_FORMAT);
});

// A schema drops the fields that it does not know, and a reader the lines that it cannot parse.
test('no field and no line of any file is lost in reading', () => {
  const { home, stored } = open();
  const whole = (json) => [JSON.parse(json)];
  const readers = {
    'state.json': () => {
      const plans = stored.list().map(({ plan, ...listed }) => [plan, stored.state.plans[plan] ?? listed]);
      const { last_question, limits } = stored.state;
      const { instances } = stored;
      return [{ version: 2, last_question, limits, plans: Object.fromEntries(plans), replaced: {}, instances }];
    },
    'far-runs.json': () => [stored.far],
    'run.json': (id) => [{ version: 2, run: archivedRun(home, id) }],
    'history.jsonl': (id) => new HistoryReader(home, id).upTo(Infinity),
    'evidence.json': (_, text) => whole(text).map((json) => evidenceSchema.parse(json)),
    'spent.json': (_, text) => whole(text).map((json) => attemptSchema.parse(json)),
  };
  for (const [path, text] of Object.entries(FILES)) {
    const parts = path.split('/');
    const written = text.split('\n').filter(Boolean).flatMap(whole);
    expect(readers[parts.at(-1)](parts[1], text), path).toMatchObject(written);
  }
});

test('each run is shown as it stood, with its summary and its log', () => {
  const { home, stored, runs } = open();
  const shown = runs.map((run) => {
    const { tasks } = summaryOf(home, run, { now: Date.now(), hasEngine: true });
    const asked = questionViews(run).map(({ id, kind }) => `${id} ${kind}`);
    return [run.name, runView(run).mode, tasks.map(({ address, attempts }) => [address, attempts.length]), asked];
  });
  expect(shown).toEqual([
    ['docs/plans/done.md', 'finished', [['1', 3]], []],
    [
      'docs/plans/watched.md',
      'running',
      [
        ['2', 2],
        ['F1', 2],
      ],
      ['q2 fix'],
    ],
    [
      'docs/plans/alerted.md',
      'running',
      [
        ['3', 2],
        ['4', 2],
      ],
      ['q3 alert'],
    ],
    ['docs/plans/asking.md', 'running', [['5', 0]], ['q4 permission']],
    ['docs/plans/stacked.md', 'queued', [['6', 0]], []],
    [
      'docs/plans/far.md@spare',
      'running',
      [
        ['7', 2],
        ['8', 2],
      ],
      ['spare-q2 task_gate'],
    ],
  ]);
  const [done, watched, alerted, , stacked, far] = runs;
  expect(done.tasks[0].alerts).toMatchObject([{ kind: 'protected', path: 'guarded.txt', is_accepted: true }]);
  expect(watched).toMatchObject({ watch: { is_agreed: true }, deliveries: [{ feedback: { doubt: 'outsider' } }] });
  expect(alerted).toMatchObject({ flags: { fast: true, sandbox: true }, settings: { sandbox: { network: 'off' } } });
  expect(stacked.queue.wait).toMatchObject({ why: 'held', name: 'docs/plans/asking.md' });
  expect([far.far.host, stored.instances[0].title]).toEqual(['spare', 'Try things']);
  for (const { id, last_entry: last } of runs) {
    const lines = new HistoryReader(home, id).upTo(last).filter((entry) => describeEntry(entry).text);
    expect(lines).toHaveLength(last);
  }
});

test.each([
  ['watched.md', 'q2', 'yes', ['begin']],
  ['alerted.md', 'q3', 'accept', ['agent', 'replay']],
  ['asking.md', 'q4', 'yes', ['agent']],
])('%s goes on after an answer to %s', (name, id, choice, steps) => {
  const { home } = open();
  const [plan, stored] = [planOf(name), new StateFile(home)];
  const event = { type: 'answered', id, choice, text: null, plan, at: new Date().toISOString() } as const;
  stored.save(apply(stored.state, event).state, plan);
  const { state } = new StateFile(home);
  expect(questionViews(state.plans[plan])).toEqual([]);
  expect(next(state).flatMap((intent) => (intent.plan === plan ? intent.kind : []))).toEqual(steps);
});
