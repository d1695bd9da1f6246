import { expect, it } from 'vitest';
import { checkPlan } from '../../src/plan/lint/lint.ts';
import { SPEC_KIT } from './checklists.ts';

const task = (id) =>
  `### Task ${id}: Pick\n**Step 1: Verify**\nRun: \`make test\`\n**Step 2: Commit**\n\`git commit -m "feat: pick ${id}"\``;
const GOOD = `# Orchard\n## PR 1: A\n${task(1)}\n${task(2)}\n→ Open PR: "A"\n## PR 2: B\n${task(3)}\n→ Open PR: "B"\n`;
const found = (text, options) =>
  checkPlan(text, options).map(({ line, severity, message }) => `${line} ${severity} ${message}`);

it('finds nothing in a plan that keeps the form', () => {
  expect(checkPlan(GOOD, { needsPrs: true })).toEqual([]);
});

it.each([
  ['PR 2', 'PR 3', /^14 error PR 3 is out of sequence/],
  ['Task 3', 'Task 1', /^15 error Task id 1 is repeated/],
  ['Task 3', 'Task 5', /^15 error Task ids skip from 2 to 5/],
  ['Task 3', 'Task 2b', /^15 error Task 2b is out of sequence/],
  ['Step 2', 'Step 3', /^6 error Step 3 is out of sequence/],
  ['Step 1: Verify', 'Step 1: Pick', /^3 error Task 1 has no Verify step/],
  ['pick 1"`', 'pick 1"`\n**Step 3: Tidy**', /^3 error Task 1 does not end with/],
  [/\*\*Step.*\n(Run.*\n).*\n/, '$1', /^3 error Task 1 has no Verify and Commit steps/],
  [/`git.*/, '', /^6 warning Task 1 gives no commit message/],
  ['→ Open PR: "A"', '', /^2 error PR 1 has no "→ Open PR" line/],
  ['"A"', '""', /^13 error .* has no title/],
  ['### Task 2', '→ Open PR: "C"\n### Task 2', /^8 error PR 1 has another/],
  [/(### Task 2.*?)(→ Open PR: "A"\n)/s, '$2$1', /^8 error .* not at the end of PR 1/],
  [/$/, '## PR 3: C', /^21 error This section has no tasks/],
  [/$/, '```sh', /^21 error This code fence is never closed/],
  [/$/, '###Task 4: Pack', /^21 error This heading is not read as a task/],
  [/$/, '**Task 4: Pack**', /^21 error This heading is not read as a task/],
  ['make test', 'make deploy', /^3 warning Task 1 has no check: "make deploy" is left out/],
  ['1: Pick', '1: Pick (depends on Task 2)', /^3 warning Task 1 depends on task 2, which comes after it/],
  ['1: Pick', '1: Pick (depends on Task 9)', /^3 warning Task 1 depends on 9, which is no task/],
  [/([13]): Pick/g, (_, id) => `${id}: Pick (depends on Task ${4 - id})`, /^3 error .*: 1 → 3 → 1/],
])('makes one finding, with a cure, when %s becomes %j', (from, to, finding) => {
  const text = GOOD.replace(from, to);
  expect(found(text)).toEqual([expect.stringMatching(finding)]);
  expect(checkPlan(text)[0].cure).not.toBe('Correct this line.');
});

it('holds a flat plan to the form of a PR plan only when asked', () => {
  const flat = '### Task 1: Pick\nRun: `make`';
  expect(found(flat)).toEqual([]);
  expect(found(flat, { needsPrs: true })).toEqual(['1 error The plan has no PR sections.']);
  expect(found(`${flat}\n→ Open PR: "A"`)).toEqual([expect.stringMatching(/^3 warning .*no PR section/)]);
});

it('asks a checklist for a check a group, unless the project has its own', () => {
  expect(found(SPEC_KIT)).toEqual(['7 warning Task 1 has no check.']);
  expect(found(SPEC_KIT, { hasProjectChecks: true })).toEqual([]);
});

it('finds a cycle through thousands of tasks', () => {
  const text = Array.from(
    { length: 5000 },
    (_, at) => `## Task ${at + 1}: A\nDepends on: Task ${((at + 1) % 5000) + 1}`,
  );
  expect(found(text.join('\n'), { hasProjectChecks: true })).toEqual([expect.stringMatching(/^1 error .*1 → 2 → 3/)]);
});

it('calls a document with no tasks an error', () => {
  expect(found('# Thoughts')).toEqual(['1 error The document has no tasks.']);
});
