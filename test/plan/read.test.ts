import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { planJson } from '../../src/plan/json.ts';
import { readPlan } from '../../src/plan/read.ts';
import { fence, ORCHARD, taskWith } from './fixtures.ts';

const read = (...lines: string[]) => readPlan(lines.join('\n'));
const idsOf = (...lines: string[]) => read(...lines).tasks.map(({ id }) => id);

describe('a whole plan', () => {
  const plan = readPlan(ORCHARD);

  it('has a title, a goal, documents and groups with their PR titles', () => {
    expect(plan).toMatchObject({
      title: 'Orchard ledger',
      goal: 'Track each crate from tree to market.',
      documents: ['docs/orchard-design.md'],
      groups: [
        { kind: 'pr', id: '1', title: 'Counting', line: 7, prTitle: 'Count crates', preamble: 'Weights are in grams.' },
        { kind: 'pr', id: '2', title: 'Selling', prTitle: 'Sell crates', preamble: '' },
      ],
      warnings: [],
    });
    expect(ORCHARD.startsWith(`${plan.header}\n## PR 1`)).toBe(true);
  });

  it('keeps the PR line, the closing rule and later sections out of the task text', () => {
    expect(plan.tasks[0]?.text).toMatch(/^### Task 1: .*and a variety$/s);
    expect(plan.tasks[1]?.text).toBe('### Task 2: Price a crate\n\nUse the type from Task 1.');
  });

  it('reads the same with CRLF and a byte order mark', () => {
    expect(readPlan(`\uFEFF${ORCHARD.replaceAll('\n', '\r\n')}`)).toEqual(plan);
  });

  it('prints as JSON with the keys that scripts rely on', () => {
    const json = planJson(plan);
    expect(json.groups[0]).toEqual({ kind: 'pr', id: '1', title: 'Counting', line: 7, pr_title: 'Count crates' });
    expect(json.tasks[0]).toMatchObject({
      id: '1',
      line: 11,
      group: 0,
      done: false,
      files: [
        { action: 'create', path: 'src/crate.ts', lines: null },
        { action: 'modify', path: 'src/index.ts', lines: '4-9' },
      ],
      steps: [
        { number: 1, title: 'Run the test to verify it fails', command: 'npm test -- crate', expected: 'FAIL' },
        { number: 2, title: 'Verify', command: 'npm test', expected: 'PASS' },
        { number: 3, title: 'Commit', command: null, expected: null },
      ],
      checks: ['npm test'],
      left_out: [{ command: 'npm test -- crate', reason: 'expected to fail' }],
      acceptance: ['A crate has a weight and a variety'],
      commit_message: 'feat: add crates',
    });
  });
});

describe('task headings', () => {
  it.each([
    ['# Task 04: Pick', '04', 'Pick'],
    ['## Task 4b — Pick', '4b', 'Pick'],
    ['#### Task W2.A：Pick', 'W2.A', 'Pick'],
    ['### Task 3.1–3.8. Pick', '3.1–3.8', 'Pick'],
    ['### Iteration 8+9 - Pick', '8+9', 'Pick'],
    ['### **Task 2: Pick**', '2', 'Pick'],
    ['### Task 1: Run $(id); "x" `y` \u001b[2J #', '1', 'Run $(id); "x" `y` \u001b[2J #'],
  ])('reads %j', (heading, id, title) => {
    expect(read(heading).tasks).toMatchObject([{ id, title, group: null }]);
  });

  it.each(['### Task 3 progress note', '### Task list: fruit', '##### Task 1: Deep', '### Iteration 0 (Setup)'])(
    'finds no task in %j',
    (heading) => expect(idsOf(heading)).toEqual([]),
  );

  it('takes numbered headings as tasks only under a Tasks heading', () => {
    expect(idsOf('## Tasks', '### 1. Pick', '### 2. Pack', '## Notes', '### 3. Frost')).toEqual(['1', '2']);
  });

  it.each([
    ['✅ Task 1: Pick', true],
    ['Task 1: Pick ✓', true],
    ['Task 1: Pick [COMPLETED]', true],
    ['~~Task 1: Pick~~', true],
    ['Task 1: Pick — DONE', true],
    ['Task 1: Show a ✓ icon', false],
    ['Task 1: Set the state to COMPLETED', false],
  ])('knows whether %j is done', (heading, done) => {
    expect(read(`### ${heading}`).tasks[0]?.done).toBe(done);
  });

  it('addresses a repeated id, and warns of repeats, skips, missing titles and near misses', () => {
    const plan = read('## Task 1: A', '## Task 1: B', '## Task 4: C', '## Task 5:', '## Task 6 Pack');
    expect(plan.tasks.map(({ address }) => address)).toEqual(['1', '1@2', '4', '5']);
    expect(plan.warnings).toMatchObject(
      ['repeated', 'skip from 1 to 4', 'no title', 'not read as a task'].map((words, index) => ({
        line: index + 2,
        message: expect.stringContaining(words),
      })),
    );
  });
});

describe('groups', () => {
  it('finds none in a document with no tasks', () => {
    expect(read('## Goal', '', 'Think.', '## Phase 1: Ideas')).toMatchObject({
      goal: 'Think.',
      groups: [],
      warnings: [],
    });
  });

  it('leaves Step and Phase headings inside a task to that task', () => {
    const plan = read('## Task 1: A', '### Step 1: Dig', '### Phase 2: Plant', '## Task 2: B');
    expect(plan.groups).toEqual([]);
    expect(plan.tasks[0]?.steps).toMatchObject([{ number: 1, title: 'Dig' }]);
  });

  it('prefers a PR section to a phase inside it', () => {
    const plan = read('## PR 1: A', '### Phase 1: B', '#### Task 1: C', '### Phase 2: D', '#### Task 2: E');
    expect(plan.groups.map(({ kind }) => kind)).toEqual(['pr']);
    expect(plan.tasks.map(({ group }) => group)).toEqual([0, 0]);
  });

  it('drops a group with no tasks and says so', () => {
    const plan = read('## Wave 1: A', '## Wave 2: B', '### Task 1: C');
    expect(plan).toMatchObject({ groups: [{ kind: 'wave', id: '2' }], warnings: [{ line: 1 }] });
  });
});

describe('fences', () => {
  it('hides headings in a fence that nests others of the same length', () => {
    const example = fence('markdown', '### Task 7: X', fence('bash', 'ls'), '## Phase 9: Y', '### Task 8: Z');
    expect(idsOf('### Task 1: A', example, '### Task 2: B')).toEqual(['1', '2']);
  });

  it('closes a fence only with its own character and length, at about its indent', () => {
    expect(idsOf('~~~~', '```', '~~~', '    ~~~~', '## Task 7: X', '~~~~', '## Task 1: A')).toEqual(['1']);
  });

  it('reads on past an opener that is never closed', () => {
    const plan = read('## Task 1: A', '```ts', '## Task 2: B', fence('sh', '## Task 7: X'), '## Task 3: C');
    expect(plan.tasks.map(({ id }) => id)).toEqual(['1', '2', '3']);
    expect(plan.warnings).toMatchObject([{ line: 2, message: expect.stringContaining('never closed') }]);
  });

  it('finds the task behind thousands of unclosed fences', () => {
    expect(idsOf('```ts\n'.repeat(20_000), '## Task 1: A')).toEqual(['1']);
  });
});

describe('references', () => {
  it('lists the other tasks that the prose mentions, ranges included', () => {
    const plan = read(...[1, 2, 3, 4, 5].map((id) => `## Task ${id}: A`), 'See Tasks 1-3 and 9.', fence('', 'Task 4'));
    expect(plan.tasks[4]?.refersTo).toEqual(['1', '2', '3']);
  });

  it('takes a restarted id to mean the task in the same group', () => {
    const plan = read(
      '## Phase 1: A',
      '### Task 2: B',
      '## Phase 2: C',
      '### Task 1: D',
      'For task 2.',
      '### Task 2: E',
    );
    expect(plan.tasks[1]?.refersTo).toEqual(['2@2']);
  });

  it('lists linked documents, but no URL, code or fenced path', () => {
    const prose = '[a](../a.md#top) [b](https://example.com/b.md) `docs/c.md` `src/d.ts` `*.md`';
    expect(read(prose, fence('', '`e.md`')).documents).toEqual(['../a.md', 'docs/c.md']);
  });

  it('lists the commands that push, merge or publish', () => {
    const shell = fence(
      'sh',
      'git merge-base a b && git -C x push origin main',
      'gh pr create --fill',
      'echo "git push"',
    );
    expect(taskWith([shell, 'Then `npm publish`.']).outward).toEqual([
      'git -C x push origin main',
      'gh pr create --fill',
      'npm publish',
    ]);
  });
});

it('never throws, and gives each task its own address and its true line', () => {
  const pieces = [...ORCHARD.split('\n'), '```', '~~~', '````md', 'Run: ', 'cd ', '<<EOF', '$(', ...'"\'`\\&|;#\r'];
  const line = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary' })), { maxLength: 3 });
  const document = fc.array(
    line.map((parts) => parts.join('')),
    { maxLength: 80, size: 'max' },
  );
  fc.assert(
    fc.property(document, (lines) => {
      const text = ['## Task 0: Start', ...lines].join('\n');
      const { tasks } = readPlan(text);
      expect(new Set(tasks.map(({ address }) => address)).size).toBe(tasks.length);
      for (const task of tasks) expect(text.split('\n')[task.line - 1]).toContain(task.id);
    }),
    { numRuns: 500 },
  );
});

it.each([
  ['**Reviews:** None.', [], 0],
  ['**Reviews**: `combined`', ['combined'], 0],
  ['**Reviews:** quality and spec', ['spec', 'quality'], 0],
  ['**Reviews:** none of the old ones are shown', undefined, 1],
  ['- Reviews: none', undefined, 0],
  ['```\n**Reviews:** none\n```', undefined, 0],
])('reads the reviews that a task asks for in %j', (text, reviews, warnings) => {
  const plan = read('### Task 1: Shop', '', text);
  expect([plan.tasks[0]?.reviews, plan.warnings.length]).toEqual([reviews, warnings]);
});

describe('a bare plan', () => {
  it('may be empty', () => {
    expect(read('')).toMatchObject({ title: null, goal: null, groups: [], tasks: [], warnings: [] });
  });

  it('may have a phase with no number, and a task with no steps and a title in any script', () => {
    const { groups, tasks } = read('## Phase: Start', '', '### Task 1: Größe 解析 🍎');
    expect(groups).toEqual([]);
    expect(tasks).toMatchObject([{ title: 'Größe 解析 🍎', group: null, steps: [], files: [] }]);
  });
});
