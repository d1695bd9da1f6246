import { describe, expect, it } from 'vitest';
import { readPlan } from '../../src/plan/read.ts';
import { fence, ORCHARD, taskWith } from './fixtures.ts';

const read = (...lines: string[]) => readPlan(lines.join('\n'));
const idsOf = (...lines: string[]) => read(...lines).tasks.map(({ id }) => id);

describe('headings', () => {
  it.each([
    ['## 任务 1：Pick', '1'],
    ['## 任务１：Pick', '1'],
    ['### Aufgabe 2 – Pick', '2'],
    ['### TASK\t3:\tPick', '3'],
    ['### Task 3 + 4: Pick', '3 + 4'],
    ['### Task Final: Pick', 'Final'],
    ['### Task 2 (web (new)) [P]: Pick', '2'],
    ['Task 5: Pick\n---', '5'],
    ['\u001b[32m### Task 6: Pick\u001b[0m', '6'],
  ])('reads %j', (heading, id) => {
    expect(read(heading).tasks).toMatchObject([{ id, title: 'Pick' }]);
  });

  it('takes a weaker form only where a plan uses it throughout', () => {
    expect(idsOf('### T001: Pick', '### T002 Pack')).toEqual(['T001', 'T002']);
    expect(idsOf('### Task 1 Pick', '### Task 2 Pack')).toEqual(['1', '2']);
    expect(idsOf('### Task 1: Pick', '### T001: A', '### T002: B')).toEqual(['1']);
  });

  it('makes no PR section of a heading that only mentions a pull request', () => {
    expect(read('## PR 378 review notes', '### Task 1: Pick').groups).toEqual([]);
  });

  it.each([
    '-> Open PR: “Count crates”',
    '**→ Open PR: "Count crates"**',
    '**→ Open PR:** "Count crates"',
    '→ **Open PR**: `Count crates`',
    '> → open pr："Count crates".',
    '=> Open PR: Count crates',
  ])('reads the PR title of %j', (line) => {
    expect(read('## PR 1: A', '### Task 1: B', line).groups[0]?.prTitle).toBe('Count crates');
  });
});

describe('what is no structure', () => {
  it('front matter, but not text between two rules', () => {
    const plan = read('---', '# a comment', 'goal: none', '---', '# Orchard', '### Task 1: Pick');
    expect(plan).toMatchObject({ title: 'Orchard', goal: null, header: '# Orchard', tasks: [{ line: 6 }] });
    expect(idsOf('---', '### Task 1: Pick', '---')).toEqual(['1']);
  });

  it('a comment, unless it never ends', () => {
    expect(idsOf('<!--', '### Task 1: A', '-->', '### Task 2: B')).toEqual(['2']);
    expect(idsOf('<!--', '### Task 1: A', fence('mermaid', 'a --> b'))).toEqual(['1']);
  });
});

it.each([
  ['carriage returns alone', (text: string) => text.replaceAll('\n', '\r')],
  ['no-break spaces', (text: string) => text.replaceAll(' ', '\u00a0')],
  ['spaces at line ends', (text: string) => text.replaceAll('\n', ' \t\n')],
  ['full-width colons', (text: string) => text.replace(/(?<=\d|Run|Expected|Files|Create|Modify|Goal|PR):/g, '：')],
])('a plan with %s reads as the clean one', (_, change) => {
  const essence = (text: string) => {
    const { title, goal, groups, tasks } = readPlan(text);
    return [title, goal, groups.map(({ prTitle }) => prTitle), tasks.map((task) => ({ ...task, text: '' }))];
  };
  expect(essence(change(ORCHARD))).toEqual(essence(ORCHARD));
});

describe('steps', () => {
  it.each([
    [['- [ ] **步骤 1：Pick**', '**Schritt 2:** Pack']],
    [['**Files:**', '- Create: `a.go`', '', '- [ ] Pick', '  - [ ] low', '- [ ] Pack', '**Done when:**', '- [ ] Sold']],
    [['**Files:**', '1. `a.go`', '', '**Steps:**', '1. Pick', '2) Pack']],
  ])('are found in %j', (lines) => {
    expect(taskWith(lines).steps).toMatchObject([
      { number: 1, title: 'Pick' },
      { number: 2, title: 'Pack' },
    ]);
  });

  it.each(['테스트가 실패하는지 확인', '运行测试，确认失败', 'Prüfen, dass der Test fehlschlägt'])(
    'expect a failure in %j',
    (title) => {
      expect(taskWith([`**Step 1: ${title}**`, 'Run: `npm test`'])).toMatchObject({ checks: [], endsRed: true });
    },
  );

  it('have commands and results under labels in other languages', () => {
    const task = taskWith(['运行：`make test`', '预期：失败', '运行：`make lint`', '预期：通过，0 个失败']);
    expect(task).toMatchObject({ checks: ['make lint'], leftOut: [{ command: 'make test' }] });
  });

  it('do not end red because an item describes a failure', () => {
    expect(taskWith(['- [ ] verify that loading fails on a missing file']).endsRed).toBe(false);
  });

  it.each([
    [['Run: `test/crate.test.ts`'], 'not a known'],
    [['Run: `cargo test -- --ignored`'], 'switched off'],
    [['Run: `npm test`', 'Expected: PASS against the live server'], 'live service'],
  ])('leave out %j', (lines, reason) => {
    expect(taskWith(lines)).toMatchObject({ checks: [], leftOut: [{ reason: expect.stringContaining(reason) }] });
  });

  it.each([
    [['**Step 5 — commit:** `feat: add crates`']],
    [['Build it. Commit `feat: add crates`.']],
    [['Commit message: feat: add crates']],
    [['**Commit message:**', '', fence('', 'feat: add crates')]],
  ])('give the commit message in %j', (lines) => {
    expect(taskWith(lines).commitMessage).toBe('feat: add crates');
  });
});

describe('validation commands', () => {
  const section = ['## Validation Commands', '- `make test`', '- Lint: `make lint`', fence('sh', 'make deploy')];

  it.each([
    ['before', [...section, '## Task 1: A', 'Run: `make lint`', '## Task 2: B']],
    ['after', ['## Task 1: A', 'Run: `make lint`', '## Task 2: B', ...section]],
  ])('apply to every task from %s them, through the allow-list', (_, lines) => {
    const leftOut = [{ command: 'make deploy', reason: 'not a known test or build runner' }];
    expect(read(...lines).tasks).toMatchObject([
      { checks: ['make lint', 'make test'], leftOut },
      { checks: ['make test', 'make lint'], leftOut },
    ]);
  });

  it('are left out of a task that is meant to end red', () => {
    const [task] = read(...section, '## Task 1: A', '**Step 1: Run the tests and see them fail**').tasks;
    expect(task?.checks).toEqual([]);
    expect(task?.leftOut[0]).toEqual({ command: 'make test', reason: expect.stringContaining('failing tests') });
  });

  it('belong to one task when they are inside it', () => {
    expect(read('# Task 1: A', ...section, '# Task 2: B').tasks[1]?.checks).toEqual([]);
  });
});

it.each([
  ['**Depends on:** Task 1 (the type), Task 3', ['1', '3']],
  ['- Dependencies: Tasks 1-3', ['1', '2', '3']],
  ['_Depends: 2_', ['2']],
  ['Pack them (after Task 2).', ['2']],
  ['## Order\n- Task 4 depends on Task 3', ['3']],
  ['**Depends on:** none', []],
  ['Requires 2 ladders, as in Task 1.', []],
  ['The work of the next one depends on Task 1.', []],
])('%j states the dependencies %j', (line, dependsOn) => {
  expect(read(...[1, 2, 3, 4].map((id) => `## Task ${id}: A`), line).tasks[3]?.dependsOn).toEqual(dependsOn);
});

describe('a very large plan', () => {
  it('keeps a long stretch of prose whole, and is read on after it', () => {
    const first = `## Task 1: A\n${'plain words\n\n'.repeat(200_000)}end`;
    expect(read(first, '## Task 2: B', 'Run: `make`')).toMatchObject({
      tasks: [{ text: first }, { line: 400_003, checks: ['make'] }],
      warnings: [],
    });
  });

  it('still finds its tasks past the lines that it reads, and says so', () => {
    const plan = read('## Task 1: A', '- a\n'.repeat(160_000), '## Task 2: B');
    expect(plan.tasks.map(({ line }) => line)).toEqual([1, 160_003]);
    expect(plan.warnings.at(-1)?.message).toContain('too many lines');
  });

  it('says so when a task has more commands than it reads', () => {
    expect(read('## Task 1: A', 'Run: `make`\n'.repeat(1001)).warnings).toMatchObject([{ isError: true }]);
  });

  it.each([5001, 100_001])('names the limit at %i tasks', (count) => {
    expect(read('## Task 1: A\n'.repeat(count)).excess).toContain('5,000');
  });
});
