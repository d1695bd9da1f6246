import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { readTasksJson, tasksJsonPath, writeTasksJson } from '../../../src/project/trackers/tasks-json/tasks-json.ts';
import { folder, SAVED_AS } from './folder.ts';

const PLAN = 'docs/plans/shop/plan.md';
const FILE = 'docs/plans/shop/tasks.json';
const SECTIONS = ['Cart', 'Pay', 'Ship'].map((title, index) => ({ id: String(index + 1), title }));
const NOW = new Date('2026-03-04T05:06:07Z');

function shop(content) {
  const box = folder({ [PLAN]: '# Shop\n' });
  if (content !== undefined) box.write(FILE, content.constructor === Object ? JSON.stringify(content) : content);
  return {
    ...box,
    entries: (sections = SECTIONS) => readTasksJson(box.path(PLAN), box.root, sections),
    save: (change = null) => writeTasksJson(box.path(PLAN), box.root, SECTIONS, change, NOW),
  };
}

const pr = (id, blockedBy = [], status = 'pending') => ({ id, status, blockedBy });

test('the file lies beside the plan, under a name that no other plan has', () => {
  expect(['a/plan.md', 'a/plan.local.md', 'a/2026-01-02-shop.md'].map(tasksJsonPath)).toEqual([
    'a/tasks.json',
    'a/tasks.local.json',
    'a/2026-01-02-shop.tasks.json',
  ]);
});

test('with no file each section waits for the one before, and writing makes the file', () => {
  const box = shop();
  expect(box.entries()).toEqual([pr('1'), pr('2', ['1']), pr('3', ['2'])]);
  box.save({ id: '1', status: 'in_progress' });
  expect(box.read(FILE)).toBe(`{
  "planPath": "docs/plans/shop/plan.md",
  "prs": [
    { "id": 1, "subject": "PR 1: Cart", "status": "in_progress" },
    { "id": 2, "subject": "PR 2: Pay", "status": "pending", "blockedBy": [1] },
    { "id": 3, "subject": "PR 3: Ship", "status": "pending", "blockedBy": [2] }
  ],
  "lastUpdated": "2026-03-04T05:06:07.000Z"
}
`);
});

test('ids, keys and statuses are read however they are spelt, in the order of the sections', () => {
  const box = shop({
    PRs: [
      { ID: 'PR 3', Status: 'In Progress', blocked_by: ['01', 1] },
      { id: '1', status: 'COMPLETED', blockedBy: null },
      { id: 9, status: 'pending', blockedBy: [8] },
    ],
  });
  expect(box.entries()).toEqual([pr('1', [], 'completed'), pr('2', ['1']), pr('3', ['1'], 'in_progress')]);
});

test.each(Object.entries(SAVED_AS))('a file saved with %s changes only where it must', (_, saved) => {
  const text = (status, more, time) =>
    `{\n\t// café\n\t"lastUpdated": "${time}",\n\t"prs": [\n\t\t{"id": "1", "status": "${status}", "cost": 1.50},\n` +
    `\t\t{\n\t\t\t"id": "2",\n\t\t\t"status": "Pending"\n\t\t}${more ? ',' : ''} // later${more}\n\t]\n}`;
  const box = shop(saved(text('pending', '', 'never')));
  box.save({ id: '1', status: 'completed' });
  const third = JSON.stringify({ id: '3', subject: 'PR 3: Ship', status: 'pending', blockedBy: ['2'] }, null, '\t');
  expect(box.bytes(FILE)).toEqual(saved(text('completed', `\n${third}`.replaceAll('\n', '\n\t\t'), NOW.toISOString())));
});

test.each(['{"prs":[]}', '{ "prs": [ // none\n] }', '{"prs":[{"id":1,"status":"pending"},\n],\n}'])(
  'sections are added to %j',
  (text) => {
    const box = shop(text);
    box.save({ id: '3', status: 'completed' });
    expect(box.entries()).toEqual([pr('1'), pr('2', ['1']), pr('3', ['2'], 'completed')]);
  },
);

test('the half of a write that a crash left goes with the next one', () => {
  const box = shop();
  box.save();
  const files = () => readdirSync(dirname(box.path(FILE)));
  const before = files();
  writeFileSync(`${box.path(FILE)}.klique-draft`, '{"prs": [');
  box.save({ id: '1', status: 'completed' });
  expect([files(), box.entries()[0].status]).toEqual([before, 'completed']);
});

test('a link and a mode survive, and a file that is right already is not written', () => {
  const box = shop();
  symlinkSync('../kept.json', box.path(FILE));
  box.save();
  chmodSync(box.path(FILE), 0o640);
  box.save({ id: '1', status: 'completed' });
  const before = statSync(box.path('docs/plans/kept.json'));
  expect([lstatSync(box.path(FILE)).isSymbolicLink(), before.mode & 0o777]).toEqual([true, 0o640]);
  box.save({ id: '1', status: 'completed' });
  expect(statSync(box.path(FILE)).ino).toBe(before.ino);
});

test.each([
  PLAN,
  './plan.md',
  'plans/shop/plan.md',
  `/elsewhere/clone/${PLAN}`,
  'C:\\clone\\docs\\plans\\shop\\plan.md',
])('the planPath %s names this plan', (planPath) =>
  expect(shop({ planPath, prs: [pr(1, [], 'completed')] }).entries()[0].status).toBe('completed'),
);

test.each([
  ['bad JSON', '{\n"prs": [\n{"id": 1 "status": "pending"}]}', 'tasks.json:3: this is not valid JSON (comma expected)'],
  ['nothing', '', 'the file is empty'],
  ['a cycle', { prs: [pr(1), pr(2, [3]), pr(3, [2])] }, 'cycle: 2 → 3 → 2.'],
  ['a cycle through a missing entry', { prs: [pr(1, [2])] }, '1 → 2 → 1. PR 2 has no entry'],
  ['an unknown id', { prs: [pr(1, [7])] }, 'PR 1 is blocked by 7, which is an unknown id'],
  ['a blocker with no section', { prs: [pr(1, [7]), pr(7)] }, `7, which has an entry but no section in ${PLAN}`],
  ['a repeated id', { prs: [pr(1), pr('1')] }, 'the id 1 is used twice'],
  ['a bad status', { prs: [pr(1, [], 'merged')] }, '"status" is "merged", but must be pending, in_progress or'],
  ['no status', { prs: [{ id: 1 }] }, 'this entry has no "status"'],
  ['two statuses', { prs: [{ ...pr(1), Status: 'completed' }] }, '"status" is given twice'],
  ['a misspelt key', { prs: [{ id: 2, status: 'pending', blokedBy: [1] }] }, 'Did you mean "blockedBy"?'],
  ['no prs', { tasks: [], v: 1 }, /Keys found: "tasks", "v".*\n.*never overwrites.*plan new --from docs\S+plan.md$/],
  ['another plan', { planPath: 'docs/plans/blog/plan.md', prs: [] }, 'belongs to another plan'],
  ['a plan of another clone', { planPath: '/clone/docs/plans/blog/plan.md', prs: [] }, 'belongs to another plan'],
])('a file with %s is refused and left alone', (_, content, message) => {
  const box = shop(content);
  const before = box.read(FILE);
  expect(() => box.entries()).toThrow(message);
  expect(() => box.entries()).toThrow(FILE);
  expect(() => box.save({ id: '1', status: 'completed' })).toThrow(message);
  expect(box.read(FILE)).toBe(before);
});

test('two sections with one number are refused', () => {
  expect(() => shop().entries([SECTIONS[0], SECTIONS[0]])).toThrow('has two sections "PR 1"');
});
