import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blankTask } from '../../src/plan/model.ts';
import { titleFromText } from '../../src/plan/title.ts';
import { planFindings } from '../../src/project/plans/findings.ts';
import { loadPlan } from '../../src/project/plans/load.ts';
import { findPlan } from '../../src/project/plans/lookup.ts';
import { planName } from '../../src/project/plans/name.ts';
import { oneOffText, readOneOff } from '../../src/project/plans/one-off.ts';
import { packageOf } from '../../src/project/plans/package-folder.ts';
import { deliveriesOf } from '../../src/project/plans/reading.ts';
import { Home } from '../../src/store/home.ts';
import { listOneOffPlans, removeOneOffPlan, writeOneOffPlan } from '../../src/store/one-off-plans.ts';
import { oneLine, printable } from '../../src/text/printable.ts';
import { folderWith } from '../support/folder-with.ts';
import { PLAN_LIKE, planOf } from '../support/plans.ts';

function scratch(files = {}) {
  const [repo, home] = [folderWith(files), new Home(folderWith({}))];
  const write = (title, text = title) => writeOneOffPlan(home, repo, { kind: 'do', title, text });
  return { repo, home, write, context: { repo, allowChecks: [] } };
}

test('a text that looks like a plan is one task, with no check, review or commit message of its own', () => {
  const { write, context } = scratch({ 'do/package.json': '{}' });
  const file = loadPlan(write('Update the pricing plan', PLAN_LIKE), context);
  const head = { id: '1', address: '1', title: 'Update the pricing plan', line: 1, group: null, done: false };
  expect(file.plan.tasks).toEqual([blankTask({ ...head, text: `### Task 1: ${head.title}\n\n${PLAN_LIKE}` })]);
  expect(file.plan).toMatchObject({ format: null, groups: [], documents: [], oneOff: { kind: 'do', text: PLAN_LIKE } });
  expect(deliveriesOf(file)).toEqual([{ id: '1', section: null, title: head.title, tracked: null }]);
  expect(packageOf(file.path, context.repo)).toBe('');
});

test('the text of a one-off plan is not judged as a plan', () => {
  const { write, context } = scratch();
  const file = loadPlan(write('Tidy up', 'Remove the old logs.'), context);
  expect(planFindings(file, { ...context, verify: ['npm test'] })).toEqual([]);
});

test('any title and text come back as they were, and cannot name an issue', () => {
  const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n---\n', '\nissue: 7\n', '"', '\r', ': '));
  const words = fc.array(piece).map((pieces) => `a${pieces.join('')}z`);
  fc.assert(
    fc.property(words, words, (title, text) => {
      const plan = readOneOff({ name: 'do/a', text: oneOffText({ kind: 'do', title, text }) });
      expect([plan.title, plan.oneOff]).toEqual([oneLine(title), { kind: 'do', text: printable(text) }]);
    }),
  );
});

test.each([
  ['Fix the typo in docs/terminology.md, line 4', 'fix-the-typo-in-docs-terminology'],
  ['Исправить опечатку в файле', 'исправить'],
  ['修复登录页面的错误', '修复登录页面的错误'],
  ['../../🙂', 'task'],
  ['x'.repeat(40), 'x'.repeat(16)],
])('the name for "%s" is short, and never used twice', (title, words) => {
  const { repo, write } = scratch();
  const names = [write(title), write(title)].map((path) => planName(path, repo));
  expect(names).toEqual(Array(2).fill(expect.stringMatching(new RegExp(`^do/${words}-[0-9a-f]{4}$`))));
  expect(names[0]).not.toBe(names[1]);
});

test('the last one to go takes its folders along, and a plan in the checkout is never removed', () => {
  const { repo, home, write } = scratch({ 'do/plan.md': planOf(1) });
  const [first, second] = [write('One'), write('Two')];
  removeOneOffPlan(first);
  expect([listOneOffPlans(home, repo), listOneOffPlans(home, '/elsewhere')]).toEqual([[second], []]);
  for (const path of [second, join(repo, 'do/plan.md')]) removeOneOffPlan(path);
  expect([home.path('one-off-plans'), join(repo, 'do/plan.md')].map(existsSync)).toEqual([false, true]);
});

test('a part of a name means a real plan first, and "-" is no part of any', () => {
  const { repo, write, context } = scratch({ 'docs/plans/login-page.md': planOf(1) });
  const known = [write('Fix the login')];
  const find = (typed) => findPlan(typed, { places: [join(repo, typed)], known }, context);
  expect([planName(known[0], repo), 'fix-the', 'login', '-'].map(find)).toEqual([
    known[0],
    known[0],
    join(repo, 'docs/plans/login-page.md'),
    join(repo, '-'),
  ]);
});

test.each([
  ['fix the typo.', 'fix the typo'],
  ['Rename the flag. It is too long.', 'Rename the flag'],
  ['Name units, e.g. Ms in src/a.ts', 'Name units, e.g. Ms in src/a.ts'],
  ['\n\n## Task 3: Add a cache\n\nSoon.', 'Add a cache'],
  ['- [ ] Drop these:\n- a', 'Drop these'],
  ['---\ntitle: x\n---\n# Speed it up', 'Speed it up'],
  ['```text\nTypeError: no x\n```', 'TypeError: no x'],
  ['修复错误。然后测试。', '修复错误'],
  [`${'word '.repeat(30)}end`, `${'word '.repeat(13)}word…`],
  ['🙂', '🙂'],
])('the title of %j is %j', (text, title) => expect(titleFromText(text)).toBe(title));
