import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  CURSOR,
  CURSOR_PATH,
  GSD,
  GSD_PATH,
  json,
  RALPH,
  TASK_MASTER_PATH,
  TASKS,
} from '../project/trackers/record-plans.ts';
import { testBox } from '../support/box.ts';

const config = { reviews: [], final_review: false };
const boxWith = (files, agent = {}) => testBox({ plan: null, config, files, agent });
const addedTo = (box, commit, path) => box.git('show', '--format=', commit, '--', path).match(/(?<=^\+ +)\S.*/gm);

test("a Cursor plan's text reaches the brief, and an agent cannot cancel a later todo", async () => {
  const cancel = `sed 's/pending/cancelled/' ${CURSOR_PATH} > t; mv t ${CURSOR_PATH}; work; complete`;
  const box = boxWith(
    { [CURSOR_PATH]: `${CURSOR}\n${'Cells are square. '.repeat(200)}` },
    { 'implementer store': cancel },
  );
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer store', 'implementer page']);
  expect(box.brief('implementer page 1')).toContain('A tray holds twelve cells.');
  for (const commit of ['klique/seed-trays~', 'klique/seed-trays']) {
    expect(addedTo(box, commit, CURSOR_PATH)).toEqual(['status: completed']);
  }
});

test("a GSD plan gets its summary with the last task, and not by an agent's word", async () => {
  const summary = GSD_PATH.replace('PLAN', 'SUMMARY');
  const box = boxWith({ [GSD_PATH]: GSD }, { 'implementer 1': `echo done > ${summary}; work; complete` });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf('klique/02-trays-01~')).toEqual(['task-1.txt']);
  expect(box.git('show', `klique/02-trays-01:${summary}`)).toContain('- Task 2: List the trays');
  expect((await box.expectExit(0, 'summary')).stdout).toContain('Look at a tray.');
});

test('a Ralph PRD is built by priority, and nothing is built again once its branch is merged', async () => {
  const box = boxWith({ 'prd.json': RALPH });
  await box.expectExit(0, 'run', '--yes');
  expect(box.brief('implementer US-003 1')).toContain('**Technical notes:** Twelve cells.');
  box.git('merge', '-q', 'klique/seed-trays');
  expect(box.read('prd.json')).toBe(RALPH.replaceAll('false', 'true'));
  await box.expectExit(0, 'run', '--yes');
  expect(box.calls()).toEqual(['implementer US-003', 'implementer US-001']);
});

test('a task-master run keeps its tag when the person switches to another', async () => {
  const tags = { master: { tasks: [{ id: 1, title: 'Sweep', status: 'pending' }] }, frost: { tasks: TASKS } };
  const box = boxWith(
    { [TASK_MASTER_PATH]: json(tags) },
    { 'implementer 2': 'mark begun; await switched; work; complete' },
  );
  box.write('.taskmaster/state.json', '{"currentTag": "frost"}');
  const run = box.expectExit(0, 'run', '--yes');
  await box.marked('begun');
  box.write('.taskmaster/state.json', '{"currentTag": "master"}');
  box.mark('switched');
  await run;
  const { master, frost } = JSON.parse(box.git('show', `klique/frost:${TASK_MASTER_PATH}`));
  expect([master, frost.tasks.map(({ status }) => status)]).toEqual([tags.master, ['done', 'done']]);
});

test('a plan in the home folder is listed and runs by name, but never unasked; an ignored one runs too', async () => {
  const box = boxWith({ '.gitignore': 'prd.json\n' });
  const path = join(box.env.HOME, CURSOR_PATH);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, CURSOR);
  expect((await box.expectExit(0, 'plan', 'list')).stdout).toContain(`run only by name:\n${path}`);
  expect((await box.expectExit(2, 'run', '--yes')).stderr).toContain('may be of other projects');
  await box.expectExit(0, 'run', 'seed-trays', '--yes');
  expect(readFileSync(path, 'utf8')).toBe(CURSOR);
  box.write('prd.json', RALPH.replace('seed-trays', 'beds'));
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf('klique/beds')).toEqual(['task-US-001.txt']);
  expect(box.calls()).toEqual(['store', 'page', 'US-003', 'US-001'].map((id) => `implementer ${id}`));
});
