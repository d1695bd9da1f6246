import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { KEY } from './scripts.ts';

// What each feature promises beyond the README. Each judge also makes sure that its feature had something to do.

const lines = (text) => text.split('\n').filter(Boolean);
const ofKind = (history, wanted) => history.filter(({ kind }) => kind === wanted);

export const JUDGES = {
  fast: expectGuessesMended,
  alerts: expectAlertsHeeded,
  queue: expectTurnsKept,
  watch: expectSeenThrough,
  sandbox: expectConfined,
};

/** The person's script fails the round on any question that a wrong guess would raise. */
function expectGuessesMended(round) {
  const history = round.history();
  const waits = ofKind(history, 'held_back').map(({ task, why }) => `${task} ${why}`);
  expect(waits, 'the tasks that waited').toEqual(expect.arrayContaining(['2 report', '3 checks']));
  expect(round.recorded('blamed'), 'fix rounds for want of earlier work').toEqual([]);
  const paired = ofKind(history, 'reviewing').flatMap(({ task, second }) => (second ? task : []));
  expect(paired, 'the tasks that had both reviews at once').toEqual(expect.arrayContaining(round.ids));
  const flags = readdirSync(round.box.root, { recursive: true }).filter((path) => path.endsWith('/second-reviewer'));
  expect(flags, 'the flags of second reviewers that were never ended').toEqual([]);
}

function expectAlertsHeeded(round, commits) {
  const { box, guarded, leaking } = round;
  const history = round.history();
  const sent = ofKind(history, 'alerted').flatMap(({ task, alerts, goes_back: goesBack }) =>
    goesBack ? alerts.map(({ kind }) => `${kind} ${task}`) : [],
  );
  // The brief after a failed check tells of the key too, and it may be gone before it would go back.
  const wanted = [`protected ${guarded}`, ...(sent.length > 1 ? [`secret ${leaking}`] : [])];
  expect(sent.sort(), 'the alerts that went back').toEqual(wanted);
  expect(readdirSync(`${box.root}/marks`), 'whether the implementer was told of the key').toContain('told');
  const asked = ofKind(history, 'asked').flatMap(({ task, question }) => (question.kind === 'alert' ? task : []));
  expect([...new Set(asked)], 'the tasks that stopped at an alert').toEqual([guarded]);
  expect(
    ofKind(history, 'answered').filter(({ choice }) => choice === 'accept'),
    'the times that it had to be accepted',
  ).toHaveLength(1);
  const [first] = round.records().filter(([what]) => what === 'allowed' || what === 'committing-guarded');
  expect(first, 'what came first for the protected file').toEqual(['allowed', guarded]);
  const { commit } = commits.find(({ id }) => id === guarded);
  expect(box.git('log', '-1', '--format=%B', commit)).toMatch(/^Klique-Alert: protected/m);

  expect(box.git('log', '--branches', '--remotes', '--format=%s', `-S${KEY}`), 'commits with the key').toBe('');
  const files = readdirSync(box.home.path('runs'), { recursive: true, withFileTypes: true });
  const paths = files.filter((entry) => entry.isFile()).map(({ parentPath, name }) => `${parentPath}/${name}`);
  const telling = paths.filter((path) => readFileSync(path, 'utf8').includes(KEY));
  expect(telling, "klique's files that show the key").toEqual([]);
}

function expectTurnsKept(round) {
  const { box, later, ids } = round;
  const [first, second] = [round.history(), round.history(later.path)];
  const turns = [first, second].map((history) => ofKind(history, 'turn_came'));
  expect([turns[0].length, turns[1].length], 'the turns of each plan').toEqual([1, 1]);
  const [{ at, seq }] = turns[1];
  const isBeforeTurn = (entry) => entry.seq < seq;
  expect(ofKind(second, 'implementing').filter(isBeforeTurn), 'work before its turn').toEqual([]);

  const byThen = first.filter((entry) => entry.at <= at);
  const closed = first.flatMap((entry) => (entry.at < at && entry.id) || []);
  const waits = ofKind(byThen, 'asked').some(({ question }) => !closed.includes(question.id));
  const hasFinished = ofKind(byThen, 'finished').length > 0;
  expect(hasFinished || (waits && !later.isStacked), 'the first plan had left its turn').toBe(true);

  expect(box.git('log', '-1', '--format=%s', later.branch)).toBe(`feat: part ${later.id}`);
  expect(box.filesOf(later.branch)).toEqual([`task-${later.id}.txt`]);
  const tree = box.git('rev-parse', `${later.branch}^{tree}`);
  expect(round.recorded('passed', later.id).flat(), 'the trees that passed its check').toContain(tree);
  const below = `${later.branch}^`;
  if (later.isStacked) {
    const files = lines(box.git('ls-tree', '--name-only', below));
    expect(files, 'what it stands on').toEqual(expect.arrayContaining(ids.map((id) => `task-${id}.txt`)));
  } else {
    expect(lines(round.remote('rev-list', 'main')), 'what it starts from').toContain(box.git('rev-parse', below));
  }
}

function expectSeenThrough(round) {
  const { team, branches } = round;
  const { forge } = team;
  const pulls = forge.pulls.map(({ head, state }) => [head, state]);
  expect(pulls, 'the pull requests').toEqual(Object.keys(branches).map((name) => [name, 'merged']));
  const read = [...new Set(round.recorded('read').map((words) => words.join(' ')))];
  expect(read.map((one) => one.split(' ')[0]).sort(), 'the remarks, for each fix').toEqual(team.remarks.toSorted());
  const landed = lines(forge.git('grep', '-h', '^remark-', 'main'));
  expect([...new Set(landed)].sort(), 'the fixes that were merged').toEqual(team.remarks.toSorted());
  expect(round.firstOnStranger, "what came first for the stranger's text").toBe('judged');

  const pushes = round.recorded('pushed');
  const checked = round.recorded('passed', 'project').flat();
  for (const [ref, commit] of pushes) {
    expect(Object.keys(branches), 'what klique may push').toContain(ref.replace('refs/heads/', ''));
    const tree = round.box.git('rev-parse', `${commit}^{tree}`);
    expect(checked, 'the trees that passed the check').toContain(tree);
  }
  const published = lines(round.box.git('rev-list', ...pushes.map(([, commit]) => commit)));
  const named = team.replies.map((body) => /addressed this in (\w+)/.exec(body)?.[1]);
  expect(named, 'one reply for each comment').toHaveLength(team.remarks.length - 1);
  expect(published, 'the commits that were pushed').toEqual(expect.arrayContaining(named));
}

function expectConfined(round) {
  const ran = round.recorded('ran').flat();
  expect(ran).toEqual(expect.arrayContaining(['agent', 'set-up', 'task-check', 'project-check']));
  expect(round.recorded('unconfined'), 'what ran outside the sandbox').toEqual([]);
}
