import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { giveWay } from '../../src/engine/loop/give-way.ts';
import { opFolderOf } from '../../src/engine/loop/op.ts';
import { Home } from '../../src/store/home.ts';
import { STARTED_FILE } from '../../src/system/runner/launcher.ts';
import { folderWith } from '../support/folder-with.ts';
import { Driver } from '../workflow/driver.ts';

const CHECKED = { signs: [], obstacles: [], checks: [] };
const SNAPSHOT = { tree: 'tree', digest: 'change', files: ['a.ts'], file_count: 1 };

/** Task 1 is checked and about to be reviewed, and task 2 is about to begin. */
function underReview(settings = {}, second = {}) {
  const tasks = [{ title: 'Part 1' }, { title: 'Part 2', ...second }].map((task) => ({
    checks: [],
    needs: [],
    ...task,
  }));
  const driver = new Driver(tasks, { fast: true, verify: [], reviews: ['spec'], task_gate_mode: 'auto', ...settings });
  return driver
    .answer('yes')
    .on('1')
    .begin()
    .report('complete')
    .result({ kind: 'checked', snapshot: SNAPSHOT, ...CHECKED })
    .on('2');
}

/** With a signal that has fired, any wait fails at once, so no clock is needed to see one. */
function waits(driver, address, home = new Home(folderWith({}))) {
  const runs = { home, unfinished: { plan: driver.run } };
  return giveWay(runs, { plan: 'plan', key: driver.task(address).key }, AbortSignal.abort()).then(
    () => false,
    (error) => (error.name === 'AbortError' ? true : Promise.reject(error)),
  );
}

test("a review gives way until another task's implementer has started", async () => {
  const [driver, home] = [underReview(), new Home(folderWith({}))];
  expect([await waits(driver, '1'), await waits(driver, '2')]).toEqual([true, false]);
  const { key, work } = driver.begin().task('2');
  expect(await waits(driver, '1', home)).toBe(true);
  const folder = opFolderOf(home, driver.run.id, key, work.step.op, 'implementer');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, STARTED_FILE), '');
  expect(await waits(driver, '1', home)).toBe(false);
});

test.each([
  [[], true],
  [['npm test'], false],
])('for a check that runs the commands %j, a review gives way: %s', async (checks, expected) => {
  const driver = underReview({}, { checks }).begin().report('complete');
  expect(driver.task('2').work.step.kind).toBe('check');
  expect(await waits(driver, '1')).toBe(expected);
});

test('a review does not give way to a task that waits for the person', async () => {
  const driver = underReview().begin().report('blocked');
  expect(driver.question.kind).toBe('blocked');
  expect(await waits(driver, '1')).toBe(false);
});
