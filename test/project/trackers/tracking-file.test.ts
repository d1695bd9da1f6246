import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  gateModeIn,
  trackingPath,
  updateTracking,
  writeTracking,
} from '../../../src/project/trackers/tracking-file.ts';
import { folder, SAVED_AS } from './folder.ts';

const FILE = 'docs/workflow/implementation/auth.md';
const PROGRESS = {
  topic: 'auth',
  title: 'Sign-in',
  planName: 'docs/workflow/planning/auth.md',
  format: 'local-markdown',
  gateMode: 'gated',
  forceAuto: false,
  currentPhase: '2',
  currentTask: 'auth-2-1',
  completedPhases: ['1'],
  completedTasks: ['auth-1-1', 'auth-1-2'],
  isComplete: false,
  today: '2026-03-04',
};

const fieldsOf = (text) => parse(text.split(/^---$/m)[1]);

test('a new file has every field', () => {
  expect(updateTracking(null, PROGRESS)).toBe(`---
topic: auth
plan: ../planning/auth.md
format: local-markdown
status: in-progress
task_gate_mode: gated
current_phase: 2
current_task: auth-2-1
completed_phases:
  - 1
completed_tasks:
  - auth-1-1
  - auth-1-2
started: 2026-03-04
updated: 2026-03-04
completed: ~
---

# Implementation: Sign-in
`);
});

test.each(Object.entries(SAVED_AS))('a file saved with %s changes only where it must', (_, saved) => {
  const text = (phase, task, phases, tasks, updated) => `---
# café
Status:   in-progress
topic: 'auth'
plan: ./elsewhere.md
format: local-markdown
task_gate_mode: auto # trusted
current_phase:${phase} # none yet
current_task: "${task}"
completed_phases: [${phases}]
completed_tasks:
- 'auth-1-1' # first${tasks}

project_skills: {a: 1}
started: 2026-01-01
updated: ${updated}
completed: null
---
status: mine
`;
  const box = folder({ [FILE]: saved(text('', 'auth-1-2', ' 0 ', '', '2026-01-02')) });
  expect(writeTracking(box.root, PROGRESS)).toBe(FILE);
  expect(box.bytes(FILE)).toEqual(saved(text(' 2', 'auth-2-1', ' 0, 1 ', "\n- 'auth-1-2'", '2026-03-04')));
});

test('the end is dated once, and more work opens the file again', () => {
  const end = { ...PROGRESS, currentTask: null, isComplete: true };
  const ended = updateTracking(updateTracking(null, end), { ...end, today: '2026-03-05' });
  expect(fieldsOf(ended)).toMatchObject({ status: 'completed', current_task: null, completed: '2026-03-04' });
  expect(fieldsOf(updateTracking(ended, PROGRESS))).toMatchObject({ status: 'in-progress', completed: null });
});

test("only the person's choice changes the gate mode", () => {
  const gated = updateTracking(null, PROGRESS);
  expect(gateModeIn(updateTracking(gated, { ...PROGRESS, gateMode: 'auto' }))).toBe('gated');
  expect(gateModeIn(updateTracking(gated, { ...PROGRESS, forceAuto: true }))).toBe('auto');
  expect(gateModeIn('# Notes\n\ntask_gate_mode: auto\n')).toBeNull();
  expect(() => gateModeIn('---\ntask_gate_mode: gate\n---\n', FILE)).toThrow(`${FILE}:2: task_gate_mode is "gate"`);
});

test('any id is written so that YAML gives it back, in any kind of list', () => {
  const lists = ['[]', '~ # none', '', '[a]', "['a']", '\n  - "a"', '[\n  a,\n ]', 'a'];
  const ids = fc.oneof(
    fc.constantFrom('1.10', '007', 'no', 'null', '1e3', 'a: b', 'a\nb'),
    fc.stringMatching(/^[!-~]+$/),
  );
  fc.assert(
    fc.property(fc.constantFrom(...lists), ids, (list, id) => {
      const progress = { ...PROGRESS, currentTask: id, completedTasks: ['a', id] };
      const text = updateTracking(`---\ncompleted_tasks: ${list}\n---\n`, progress);
      const fields = fieldsOf(text);
      expect([fields.current_task, ...fields.completed_tasks].map(String)).toEqual([id, ...new Set(['a', id])]);
      expect(updateTracking(text, progress)).toBe(text);
    }),
  );
});

test('notes with no front matter are kept under a new one', () => {
  expect(updateTracking('My notes\n', PROGRESS)).toMatch(/^---\ntopic: auth\n.*\n---\nMy notes\n$/s);
});

test.each([
  ['---\ntopic: auth\n', ':1: the front matter is never closed'],
  ['---\ntopic: auth\ntopic: other\n---\n', ':3: this is not valid YAML'],
  ['---\n- a\n---\n', ':2: expected lines of the form'],
  ['---\ncompleted_tasks:\n  a: 1\n---\n', ':3: "completed_tasks" must be a list'],
])('broken front matter is refused and left alone: %j', (text, message) => {
  const box = folder({ [FILE]: text });
  expect(() => writeTracking(box.root, PROGRESS)).toThrow(FILE + message);
  expect(box.read(FILE)).toBe(text);
});

test('neither a topic nor a link leads the file out of its place', () => {
  expect(trackingPath('../../x/y')).toBe('docs/workflow/implementation/x-y.md');
  for (const link of ['docs/workflow/implementation', FILE]) {
    const box = folder();
    mkdirSync(box.path('../outside'));
    mkdirSync(box.path(`${link}/..`), { recursive: true });
    symlinkSync(box.path(link === FILE ? '../outside/new.md' : '../outside'), box.path(link));
    expect(() => writeTracking(box.root, PROGRESS)).toThrow('leads out of');
    expect(readdirSync(box.path('../outside'))).toEqual([]);
  }
});
