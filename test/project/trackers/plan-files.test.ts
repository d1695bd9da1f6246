import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { keepCopy, loadCopy, loadPlan, requireTasks } from '../../../src/project/plans/load.ts';
import { stampOf } from '../../../src/system/files.ts';
import { planOf } from '../../support/plans.ts';
import {
  backlogPlan,
  backlogTaskPath,
  localMarkdownPlan,
  localTaskPath,
  planPath,
} from '../../support/tracker-plans.ts';
import { folder } from './folder.ts';

const PLAN = planPath();
const withFormat = (format, text = planOf(2)) => folder({ [PLAN]: `---\nformat: ${format}\n---\n${text}` });

test.each(['markdown', '{ html: [broken', 'local-markdown'])(
  'tasks under headings still run with format: %s',
  (format) => {
    expect(withFormat(format).load(PLAN).plan).toMatchObject({ format: null, tasks: [{ id: '1' }, { id: '2' }] });
  },
);

test.each(['beads', '"Linear" # ours'])('format: %s is not supported', (format) => {
  expect(() => withFormat(format).load(PLAN)).toThrow(/keeps its tasks in (beads|linear) .* not supported/);
});

test.each([
  ['backlog-md', 'in a table with the columns ID, Name and Status'],
  ['local-markdwon', 'is local-markdown or backlog-md, not local-markdwon'],
])('with no tasks and format: %s, the message says how to write them', (format, cure) => {
  const box = withFormat(format, '# Empty\n');
  expect(() => requireTasks(box.load(PLAN), box.root)).toThrow(cure);
});

test('a plan with task files is refused from another repository', () => {
  const path = folder(localMarkdownPlan()).path(PLAN);
  expect(() => loadPlan(path, { repo: folder().root, allowChecks: [] })).toThrow('lies outside this repository');
});

test.each([
  ['an ordinary plan', { [PLAN]: planOf(2) }],
  [
    'local-markdown',
    {
      ...localMarkdownPlan(undefined, { external: ['pay: Fees → task-1'] }),
      ...backlogPlan(undefined, { topic: 'pay' }),
    },
  ],
  ['backlog-md', backlogPlan()],
])('a copy of %s reads the same once the originals are gone', (_, files) => {
  const box = folder(files);
  const { plan, text, path, watched } = box.load(PLAN);
  keepCopy(box.load(PLAN), box.path('../copy'));
  rmSync(box.root, { recursive: true });
  const load = () => loadCopy(box.path('../copy'), path, { repo: box.root, allowChecks: [] });
  keepCopy(load(), box.path('../copy'));
  expect(load()).toMatchObject({ plan, text, path, watched });
  expect(box.read('../copy/plan.md')).toBe(files[PLAN]);
});

test.each([
  [localMarkdownPlan([[{}, { file: false }]]), [localTaskPath('auth-1-1'), localTaskPath('auth-1-2')]],
  [localMarkdownPlan([[{}]], { external: ['pay: Fees → pay-1-1'] }), [PLAN, planPath('pay')]],
  [backlogPlan(), [backlogTaskPath('task-1'), backlogTaskPath('task-7', 'completed'), 'backlog/config.yml']],
])('a change to any file that counts is seen (%#)', (files, names) => {
  for (const name of names) {
    const box = folder(files);
    const { watched } = box.load(PLAN);
    const before = watched.map(stampOf);
    box.write(name, 'changed');
    expect(watched.map(stampOf)).not.toEqual(before);
  }
});

test('the built program loads its YAML library for these formats alone', () => {
  const box = folder({
    ...localMarkdownPlan(),
    'plan.md': `---\nformat: markdown\n---\n${planOf(1)}`,
  });
  cpSync(inject('dist'), box.path('../dist'), { recursive: true, filter: (path) => !path.endsWith('/cache') });
  const options = { cwd: box.root, env: { PATH: inject('tools'), HOME: box.path('..') }, stdio: 'pipe' };
  execFileSync('git', ['init', '-q'], options);
  const tasksOf = (name) =>
    JSON.parse(execFileSync('node', ['../dist/klique.js', 'plan', 'show', name, '--json'], options)).tasks;
  expect(tasksOf(PLAN)).toHaveLength(3);
  rmSync(box.path('../dist/yaml.cjs'));
  expect(tasksOf('plan.md')).toHaveLength(1);
  expect(() => tasksOf(PLAN)).toThrow('yaml.cjs');
});
