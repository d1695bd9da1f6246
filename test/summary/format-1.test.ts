import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { summaryOf } from '../../src/client/summary/summary.ts';
import { questionViews } from '../../src/client/views/views.ts';
import { readOverride } from '../../src/store/format-1/overrides.ts';
import { typeQuestions } from '../../src/store/format-1/questions.ts';
import { appendHistory, HistoryReader } from '../../src/store/history.ts';
import { Home } from '../../src/store/home.ts';
import { StateFile } from '../../src/store/state-file.ts';
import { describeEntry } from '../../src/wording/history.ts';
import { describeOverride } from '../../src/wording/terms.ts';
import { apply } from '../../src/workflow/apply.ts';
import { isWithdrawn } from '../../src/workflow/queries.ts';
import { REVIEWERS } from '../../src/workflow/state.ts';
import { Driver, UNATTENDED } from '../workflow/driver.ts';

// Each fixture holds the files of a real run of format 1, and the summary that the last klique of that format made of
// them. Its name is that of its open question. They are never edited, so today's summary may have more keys.
const FIXTURES = ['start', 'blocked', 'finish'];

function inFormatOne(name) {
  const { files, summary } = JSON.parse(
    readFileSync(new URL(`../fixtures/format-1-runs/${name}.json`, import.meta.url), 'utf8'),
  );
  const home = new Home(mkdtempSync(join(tmpdir(), 'kq-format-')));
  onTestFinished(() => rmSync(home.folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(home.path(path)), { recursive: true });
    writeFileSync(home.path(path), text);
  }
  const read = () => Object.values(new StateFile(home).state.plans)[0];
  return {
    home,
    files,
    summary,
    read,
    summarise: () => summaryOf(home, read(), { now: Date.parse(summary.generated_at), hasEngine: true }),
    /** Stores an event as the engine does. */
    send(action, stopsBeforeState = false) {
      const stored = new StateFile(home);
      const [plan] = Object.keys(stored.state.plans);
      const { state, entries } = apply(stored.state, { ...action, plan, at: summary.generated_at });
      appendHistory(home, read().id, entries);
      if (!stopsBeforeState) stored.save(state, plan);
    },
  };
}

const NOTE = { type: 'noted', key: null, text: 'A note.', isWarning: false };

test.each(FIXTURES)('the run at %s has the summary and the log that it had, and reading writes nothing', (name) => {
  const { home, files, summary, read, summarise } = inFormatOne(name);
  const listing = () => readdirSync(home.folder, { recursive: true });
  const before = listing();
  expect(summarise()).toMatchObject(summary);
  const { id, last_entry: last } = read();
  const lines = files[`runs/${id}/history.jsonl`].split('\n').filter(Boolean);
  expect(new HistoryReader(home, id).upTo(last).map((entry) => JSON.stringify(describeEntry(entry)))).toEqual(lines);
  expect([listing(), readFileSync(home.state, 'utf8')]).toEqual([before, files['state.json']]);
});

test.each(FIXTURES)('a run that was stopped at %s is withdrawn only if it never had a yes', (name) => {
  const { home, files, read } = inFormatOne(name);
  writeFileSync(home.state, files['state.json'].replace('"mode":"running"', '"mode":"stopped"'));
  expect([read().mode, isWithdrawn(read())]).toEqual(['stopped', name === 'start']);
});

test.each(FIXTURES)('at %s, the first save keeps a copy of format 1, and no question changes', (name) => {
  const { home, files, summary, summarise, send } = inFormatOne(name);
  send(NOTE);
  send(NOTE);
  expect(JSON.parse(readFileSync(home.state, 'utf8')).version).toBe(2);
  expect(readFileSync(`${home.state}.format-1`, 'utf8')).toBe(files['state.json']);
  expect(summarise()).toMatchObject(summary);
});

test("an agent's report that the new engine sees again keeps its question's id, and another report does not", () => {
  const { read, send } = inFormatOne('blocked');
  const report = (summary) => {
    const said = { status: 'blocked', summary, issues: ['Which API?'], notes: [], unverified: [] };
    const result = { kind: 'agent', status: { kind: 'reported', report: said }, held: false, session: null, typed: [] };
    send({ type: 'result', op: read().tasks[2].work.step.op, result });
    return questionViews(read())[0].id;
  };
  expect([report('No key.'), report('No time.')]).toEqual(['q5', 'q6']);
});

test("a hook's refusal of an overridden commit gets the data that it would have had", () => {
  const run = new Driver([{ title: 'Parser' }]).begin().move('done', '1');
  run.result({ kind: 'hook_refused', tail: 'lint\nfailed', log: '/log' });
  const { id, kind, text, choices } = run.question;
  const stored = structuredClone(run.run);
  stored.tasks[0].work.question = { id, kind, text, choices };
  expect(typeQuestions(stored)).toEqual(run.run);
});

test("a question about a pull request's feedback gets its data, with no doubt, and keeps its id", () => {
  const run = new Driver([{ title: 'Parser' }], UNATTENDED).build().commit();
  run.send({ type: 'fix_requested', delivery: run.run.deliveries[0].id, text: 'Too slow.', from: 'forge' });
  const { id, kind, text, choices } = run.question;
  const stored = structuredClone(run.run);
  stored.deliveries[0].feedback.question = { id, kind, text, choices };
  const { question } = typeQuestions(stored).deliveries[0].feedback;
  expect(question).toMatchObject({ id, kind: 'fix', feedback: 'Too slow.', doubt: null });
  expect(question).toEqual(run.run.deliveries[0].feedback.question);
});

test('an engine that dies between the history and its first save leaves format 1 whole', () => {
  const { summary, read, summarise, send } = inFormatOne('blocked');
  send({ type: 'stopped' }, true);
  expect(summarise()).toMatchObject(summary);
  send({ type: 'answered', id: 'q3', choice: 'yes', text: null });
  expect(questionViews(read()).map(({ id }) => id)).toEqual(['q5']);
});

test('overrides and the remark on unpushed commits become data', () => {
  expect(
    inFormatOne('blocked')
      .read()
      .tasks.map(({ overrides }) => overrides),
  ).toEqual([[{ kind: 'waived', by: 'spec-reviewer' }], [{ kind: 'done_by_hand' }], []]);
  expect(inFormatOne('start').read().remarks).toContainEqual({ commits: 1, base: 'main', remote: 'origin' });
});

test("every override is read back from its trailer's words", () => {
  const byReviewer = REVIEWERS.flatMap((by) => ['waived', 'open_findings'].map((kind) => ({ kind, by })));
  const all = [...['done_by_hand', 'accepted', 'deferred'].map((kind) => ({ kind })), ...byReviewer];
  expect(all.map(describeOverride).map(readOverride)).toEqual(all);
  const text = 'accepted with failing checks: make test (exit status 2)';
  expect(describeOverride(readOverride(text))).toBe(text);
});
