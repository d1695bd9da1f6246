import { expect, test } from 'vitest';
import { type AgentStatus, MOVES, type Report, type Result } from '../../src/workflow/events.ts';
import { CHOICES } from '../../src/workflow/questions/choices.ts';
import { describeTally, tally } from '../support/tally.ts';
import { EDITS } from './simulation/checkout.ts';
import { DEEDS } from './simulation/person.ts';
import { MISDEEDS } from './simulation/rogue.ts';
import { simulate } from './simulation/simulate.ts';

const DEFAULT_SEEDS = 160;
const BATCH = 40;

const RESULTS: Result['kind'][] = [
  'begun',
  'rebased',
  'replayed',
  'clashed',
  'base_checked',
  'agent',
  'checked',
  'alerted',
  'tree_changed',
  'hook_refused',
  'committed',
  'discarded',
  'halted',
  'failed',
  'based',
  'name_refused',
  'opened',
  'followed',
  'fresh_checked',
  'published',
  'merged',
  'recorded',
  'rewound',
  'synced',
];
const STANDINGS: AgentStatus['kind'][] = [
  'working',
  'dialog',
  'reported',
  'tampered',
  'silent',
  'stuck',
  'limited',
  'lost',
  'left',
];
const REPORTS: Report['status'][] = ['complete', 'blocked', 'failed', 'approved', 'needs-changes'];
const OPS = ['begin', 'base_check', 'agent', 'check', 'replay', 'commit', 'discard', 'halt'];
const JOBS = ['base', 'open', 'fresh_check', 'publish', 'merge', 'record', 'sync', 'rewind'];
const FEATURES = ['fast', 'alerts', 'queue', 'watch', 'sandbox'];
const MODES = ['running', 'paused', 'stopped', 'finished'];

function wholeNumber(name: string): number | null {
  const text = process.env[name];
  if (!text) return null;
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${name} has to be a whole number from 1 up, and is "${text}".`);
  return Number(text);
}

const only = wholeNumber('KLIQUE_SEED');
const last = only ?? wholeNumber('KLIQUE_SEEDS') ?? DEFAULT_SEEDS;
const reached = new Set<string>();
const mixes: string[][] = [];

// In batches, so that any number of seeds fits the time limit of a test.
for (let from = only ?? 1; from <= last; from += BATCH) {
  const to = Math.min(from + BATCH - 1, last);
  test(`the promises hold for seeds ${from} to ${to}`, () => {
    for (let seed = from; seed <= to; seed++) mixes.push(simulate(seed, reached));
  });
}

const ofAllSeeds = test.skipIf(only !== null || last < DEFAULT_SEEDS);

ofAllSeeds('each feature has had an effect beside each other one', () => {
  const counts = tally(FEATURES, mixes);
  console.log(`Of ${mixes.length} seeds: ${describeTally(counts)}`);
  expect([...counts].filter(([, count]) => count === 0)).toEqual([]);
});

ofAllSeeds('those seeds reach every question, choice, move and result', () => {
  const choices = Object.entries(CHOICES).flatMap(([kind, offered]) =>
    // A dialog is answered in the agent's pane.
    kind === 'attention' ? [] : Object.keys(offered).map((choice) => `choice ${kind} ${choice}`),
  );
  const wanted = [
    ...Object.keys(CHOICES).map((kind) => `question ${kind}`),
    ...choices,
    ...MOVES.map((move) => `move ${move}`),
    ...RESULTS.map((kind) => `result ${kind}`),
    ...STANDINGS.map((kind) => `standing ${kind}`),
    ...REPORTS.map((status) => `report ${status}`),
    ...EDITS.map((kind) => `edit ${kind}`),
    ...MISDEEDS.map((misdeed) => `misdeed ${misdeed}`),
    ...DEEDS.map((deed) => `deed ${deed}`),
    ...[...OPS, ...JOBS].flatMap((kind) => [`crash before ${kind}`, `crash after ${kind}`, `failed ${kind}`]),
    ...MODES.flatMap((mode) => [`sync_requested while ${mode}`, `fix_requested while ${mode}`]),
    ...['final_review', 'findings', 'fix'].map((kind) => `task ${kind}`),
    ...['sync_requested', 'fix_requested'].map((type) => `refused ${type}`),
    ...['answered', 'moved', 'run_requested', 'paused', 'stopped', 'visited'].map((type) => `refused ${type}`),
    ...['task_gate', 'review', 'fix_limit'].flatMap((at) => [`visit at ${at}, changed`, `visit at ${at}, unchanged`]),
    ...['same', 'clean', 'changed', 'conflict'].map((outcome) => `replay ${outcome}`),
    ...['yes', 'auto', 'comment'].map((choice) => `deferred ${choice}`),
    ...['beside', 'ahead', 'two sections', 'all wait', 'step queue', 'rewind', 'rewind refused'],
    ...['lacks a slot', 'lacks a branch'],
    ...['on several tasks', 'before an earlier task', 'replay before its turn', 'step wait', 'conflict after a wait'],
    ...['wrong guess by report', 'wrong guess by checks', 'needs what it had', 'needs that cannot be met'],
    ...['no place for implementer', 'no place for checks', 'no slot left'],
    ...['0 of 2', '1 of 2', '2 of 2', '0 of 1', '1 of 1'].map((reviews) => `${reviews} refuse`),
    'a change under two reviewers',
    ...['alert goes back', 'task for slow checks'],
    ...['turn', 'stack', 'held', 'gone', 'consent', 'lets it start'].map((what) => `queue ${what}`),
    ...['resumed with the queue', 'a plan is stacked on it', 'the next plan starts beside a watch'],
    ...['outsider', 'base_fails', 'limit'].map((doubt) => `doubt ${doubt}`),
    ...['a fix by the watch', 'stack_conflict', 'unchanged', 'replied', 'watch_over'],
    'advance during a visit',
    ...['late result', 'repeated result', 'lost environment', 'found commits', 'one task', 'one section', 'typing'],
  ];
  expect(wanted.filter((what) => !reached.has(what))).toEqual([]);
});
