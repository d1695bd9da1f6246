import { utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { discoverPlans, firstOfSeries } from '../../src/project/plans/discovery.ts';
import { findPlan } from '../../src/project/plans/lookup.ts';
import { topicOfPlan } from '../../src/project/plans/reading.ts';
import {
  CURSOR,
  CURSOR_PATH,
  GSD,
  GSD_PATH,
  RALPH,
  TASK_MASTER,
  TASK_MASTER_PATH,
} from '../project/trackers/record-plans.ts';
import { folderWith } from '../support/folder-with.ts';

const PLAIN = '# Plan: Water the beds\n\n### Task 1: Add a hose\n';
const contextOf = (repo, userHome) => ({ repo, allowChecks: [], userHome });
const named = (typed, context) => findPlan(typed, { places: [join(context.repo, typed)], known: [] }, context);

test.each([
  ['.claude/plan.md', PLAIN, 'water-the-beds'],
  ['.claude/plans/quiet-humming-otter.md', PLAIN, 'water-the-beds'],
  ['.claude/plans/hoses.md', PLAIN, 'hoses'],
  [CURSOR_PATH, CURSOR, 'seed_trays'],
  ['hoses.plan.md', PLAIN, 'hoses'],
  ['.agent/plans/hoses.md', PLAIN, 'hoses'],
  [GSD_PATH, GSD, '02-trays-01'],
  ['.planning/quick/3-fix-trays/3-PLAN.md', GSD, '3-fix-trays'],
  ['thoughts/shared/plans/2031-04-09-hoses.md', PLAIN, 'hoses'],
  ['plans/hoses.md', PLAIN, 'hoses'],
  ['tasks/prd-hoses.md', PLAIN, 'hoses'],
  ['prd.json', RALPH, 'seed-trays'],
  ['scripts/ralph/prd.json', RALPH, 'seed-trays'],
  [TASK_MASTER_PATH, TASK_MASTER, 'task-master'],
  ['tasks/tasks.json', TASK_MASTER, 'task-master'],
  ['docs/stories/1.2.story.md', PLAIN, 'story-1.2'],
  ['conductor/tracks/hoses/plan.md', PLAIN, 'hoses'],
])('%s is found, also by its topic', (name, text, topic) => {
  const others = { 'NOTES.md': PLAIN, '.claude/agents/a.md': PLAIN, '.planning/phases/02-trays/02-RESEARCH.md': PLAIN };
  const context = contextOf(folderWith({ [name]: text, ...others }));
  const found = [...discoverPlans(context)].map((file) => [relative(context.repo, file.path), topicOfPlan(file)]);
  expect(found).toEqual([[name, topic]]);
  expect(named(topic, context)).toBe(join(context.repo, name));
});

test("a plan in the person's home takes its whole name or title, and the project's own come first", () => {
  const shared = '.claude/plans/quiet-humming-otter.md';
  const home = folderWith({
    [shared]: PLAIN,
    '.claude/plans/hoses.md': '### Task 1: Coil',
    'repo/plans/hoses.md': '### Task 1: Mend',
  });
  const context = contextOf(join(home, 'repo'), home);
  const typed = ['quiet-humming-otter', 'Water the beds', 'otter', 'hoses'];
  expect(typed.map((name) => relative(home, named(name, context)))).toEqual([
    shared,
    shared,
    'repo/otter',
    'repo/plans/hoses.md',
  ]);
  expect([...discoverPlans(contextOf(home, home))]).toEqual([]);
});

test('of a GSD phase, the first plan that has no summary stands for the newest', () => {
  const path = (number, kind = 'PLAN') => GSD_PATH.replace('01-PLAN', `${number}-${kind}`);
  const context = contextOf(
    folderWith({ [path('01')]: GSD, [path('01', 'SUMMARY')]: '', [path('02')]: GSD, [path('03')]: GSD }),
  );
  for (const number of ['01', '02']) utimesSync(join(context.repo, path(number)), 1, 1);
  const [newest] = discoverPlans(context);
  expect([newest, firstOfSeries(newest, context)].map((file) => relative(context.repo, file.path))).toEqual([
    path('03'),
    path('02'),
  ]);
});

test.each([
  ['02-trays', GSD_PATH],
  ['.taskmaster', TASK_MASTER_PATH],
])('%s names the plan in that folder', (typed, name) => {
  const context = contextOf(folderWith({ [GSD_PATH]: GSD, [TASK_MASTER_PATH]: TASK_MASTER }));
  expect(named(typed, context)).toBe(join(context.repo, name));
});
