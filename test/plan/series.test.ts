import { describe, expect, it } from 'vitest';
import { withTicks } from '../../src/plan/checklist/ticks.ts';
import { checkPlan } from '../../src/plan/lint/lint.ts';
import { readPlan } from '../../src/plan/read.ts';
import { KIRO, OPENSPEC, RALPHEX, SPEC_KIT } from './checklists.ts';
import { ORCHARD } from './fixtures.ts';
import { EXEC_PLAN, PHASED, PLAN_MODE, STORIES, TO_DOS, TRACK } from './series-plans.ts';

const AS_RUN = { unit: 'group', optional: false };
const read = (text, options) => readPlan(text, { ...AS_RUN, ...options });
const tasksOf = (text, options) =>
  read(text, options).tasks.map(({ id, title, done }) => `${id} ${title}${done ? ' ✓' : ''}`);
const warningsOf = (text) => read(text).warnings.map(({ line, message }) => `${line}: ${message}`);
const prose = (lines) => 'The scale gives grams.\n'.repeat(lines);
/** The lines that a task's commit changes. */
const ticked = (text, index) => {
  const before = text.split('\n');
  return withTicks(text, read(text).tasks[index].boxes)
    .split('\n')
    .filter((line, at) => line !== before[at]);
};

describe.each([
  ['phases', PHASED, ['1 Index the labels', '2 Add the search box']],
  ['numbered changes', PLAN_MODE, ['1 Round the reading', '2 `src/display.js`']],
  ['milestones', EXEC_PLAN, ['1 History ✓', '2 Undo', '3 Key']],
  ['closing to-dos', TO_DOS, ['1 Create the tables for visits ✓', '2 Build the booking form', '3 Mail a receipt']],
  ['stories', STORIES, ['US-001 Add a crate ✓', 'US-002 Remove a crate']],
  ['phases of boxes', TRACK, ['1 Counting', '2 Selling']],
])('a plan of %s', (_, text, tasks) => {
  it('has them as its tasks, and no warning', () => {
    expect([tasksOf(text), warningsOf(text)]).toEqual([tasks, []]);
  });

  it('is the same with other line ends and a byte-order mark', () => {
    for (const end of ['\r\n', '\r'])
      expect(read(`\uFEFF${text.replaceAll('\n', end)}`).tasks).toEqual(read(text).tasks);
  });

  it.each(['toUpperCase', 'toLowerCase'])('is the same after %s', (change) => {
    const gist = (text) =>
      read(text).tasks.map(({ id, line, done, boxes, toVerify }) => [id, line, done, boxes?.length, toVerify?.length]);
    expect([gist(text[change]()), warningsOf(text[change]())]).toEqual([gist(text), []]);
  });
});

describe('the series that holds the work', () => {
  it.each([
    ['## Step 1 — Pick\n## Step 2 — Pack', ['1 Pick', '2 Pack']],
    ['## Implementation Strategy\n### Phase 1: Pick\n### Phase 2: Pack', ['1 Pick', '2 Pack']],
    ['## Phase A: Pick\n## Phase B (1 day): Pack', ['A Pick', 'B Pack']],
    ['## 第一阶段：采摘\n## 第二阶段：包装', ['一 采摘', '二 包装']],
    ['## Steps\n1. **Pick**: low first\n   - gently\n2) Pack:', ['1 Pick', '2 Pack']],
    ['## Approach\n1. Add a bin\n2. Remove the sack', ['1 Add a bin', '2 Remove the sack']],
    ['## Plan\n**Phase 1: Pick**\n1. Add a\n2. Add b\n\n**Phase 2: Pack**', ['1 Pick', '2 Pack']],
    ['## Context\nRipe.\n## 1. Trees\n## 2. Crates\n## Verification', ['1 Trees', '2 Crates']],
    ['## Phase 1: Pick\n### Step 1: Low\n### Step 2: High\n## Phase 2: Pack', ['1 Pick', '2 Pack']],
    ['## Phase 1: Pick\n### Step 1: Low\n### Step 2: High', ['1 Low', '2 High']],
    ['## Part 1: Why\n## Part 2: How\n### Phase 1: Pick\n### Phase 2: Pack', ['1 Pick', '2 Pack']],
    ['## Trees\n### Step 1: Prune\n### Step 2: Pick\n## Shed\n### Step 1: Pack', ['1 Prune', '2 Pick', '3 Pack']],
    ['## Phase 1: Pick\n## Phase 2: Pack\n## Success Criteria\n### Phase 1\n- [ ] Picked', ['1 Pick', '2 Pack']],
    ['## Phase 1: Pick\n## Phase 2: Testing\n- [ ] No bruises', ['1 Pick', '2 Testing']],
    ['## Phase 1: Pick ✅ COMPLETE\n## Phase 2: Pack\n**Status:** Done', ['1 Pick ✓', '2 Pack ✓']],
    ['## Next Steps Roadmap\n### 1. Pick\n### 2. Pack', ['1 Pick', '2 Pack']],
    ['## Steps\n1. Pick\n2. Pack\n## Next steps\n### 1. Sell\n### 2. Rest', ['1 Pick', '2 Pack']],
    ['## Osa 1: Puut\n### 1.1 Poimi\n## Osa 2: Vaja\n### 2.1 Pakkaa', ['1.1 Poimi', '2.1 Pakkaa']],
    ['## Files to create\n### `bin.ts`\n## Files to modify\n### src/shed.ts', ['1 `bin.ts`', '2 src/shed.ts']],
    [
      '## Architecture\n### New module: `bin.ts`\n### `old.ts`\n## Changes\n### `shed.ts`\n#### `shed.css`',
      ['1 New module: `bin.ts`', '2 `shed.ts`'],
    ],
    [
      '## Trees\n### Phase 1: Prune\n### Phase 2: Pick\n## Shed\n### Phase 1: Pack\n### Phase 2: Sell',
      ['1 Prune', '2 Pick', '3 Pack', '4 Sell'],
    ],
    [
      '## In short\n### Phase 1: Pick\n### Phase 2: Pack\n## In full\n### Phase 1: Pick low\nx\n### Phase 2: Pack\nx',
      ['1 Pick low', '2 Pack'],
    ],
    ['## Steps\n1. Pick\n2. Pack\n## If it goes wrong\n### Step 1: Unpack\n### Step 2: Bin', ['1 Pick', '2 Pack']],
    [
      '## A (rejected)\n### Step 1: Shake\nx\n### Step 2: Rake\n## B\n### Step 1: Pick\n### Step 2: Pack',
      ['1 Pick', '2 Pack'],
    ],
    ['## Phase 1: Future prices\n## Phase 2: Deferred billing', ['1 Future prices', '2 Deferred billing']],
    ['## Phase 1: Pick\n## Phase 2: Pack\n## Phase 3: Future work', ['1 Pick', '2 Pack']],
  ])('is found in %j', (body, tasks) => {
    expect(tasksOf(`# Plan: Harvest\n${body}`)).toEqual(tasks);
  });

  it.each([
    ['a design', '# Scale design\n## Implementation\n### Phase 1: Buy\n### Phase 2: Mount'],
    ['a review', '# QA Review: Harvest plan\n## Phase 1: A gap\n## Phase 2: Two gaps'],
    ['a process', '# Release workflow\n## Step 1: Create a tag\n## Step 2: Build it'],
    ['a specification', '# Feature Specification: Crates\n### User Story 1 - Add\n### User Story 2 - Remove'],
    ['the roadmap of a PRD', '# PRD: Crates\n## Roadmap\n### Phase 1: Beta\n### Phase 2: Launch'],
    ['a list of requirements', '# Scale requirements\n## Phase 1: Buy it\n## Phase 2: Mount it'],
    ['an algorithm', '# Plan: Weigh\n## Rounding algorithm\n### Step 1: Add a half\n### Step 2: Cut the rest'],
    ['numbered chapters', '# Plan: Crates\n## 1. Overview\n## 2. Trees\n## 3. Risks'],
    ['what the program does', '# Plan: Weigh\n## Approach\n1. Open the port\n2. Wait for a reading'],
    ['next steps', '# Plan: Weigh\n## Next steps\n1. Write a plan\n2. Build it'],
    ['a log', '# Scales: research log\n## Phase 1: Springs\n## Phase 2: Load cells'],
    ['a pipeline', '# Build Flow\n## Stage 1: Parsing\n## Stage 2: Linking'],
    ['a guide', '# Setup guide\n## Step 1: Install it\n## Step 2: Add a key'],
    ['a list of files', '# Scale\n## Modules\n### `bin.ts`\n### `shed.ts`'],
    ["a design's files", '# Scale design\n## Changes\n### `bin.ts`\n### `shed.ts`'],
    ['an example', '# Plan: Weigh\n```\n## Phase 1: Buy\n## Phase 2: Mount\n```'],
  ])('is not found in %s', (_, text) => {
    expect(tasksOf(text)).toEqual([]);
  });

  it.each([
    ['# The orchard\n## Phase 1: Saplings\n## Phase 2: Blight', 1],
    ['# Release workflow\n## Steps\n### Step 1: Create a tag\n### Step 2: Build it', 1],
    ['# Sales report\n## Context\n## Changes\n### 1. Query\n### 2. Page\n## Verification', 0],
    ['# The orchard\n## Phase 1: Add saplings\n## Phase 2: Blight', 0],
    ['# The orchard\n## Phase 1: Saplings\n### Add a bed\n## Phase 2: Blight', 0],
    ['# The orchard\n## Implementation\n### Phase 1: Saplings\n### Phase 2: Blight', 0],
    ['# Shed redesign\n## Build order\n1. Floor\n2. Roof', 0],
    ['# 果园\n## 修改的内容\n### 1. 采摘\n### 2. 包装', 0],
    ['# Build the orchard\n## Phase 1: Saplings\n## Phase 2: Blight', 0],
  ])('is taken from %j, with %i doubts that it is a plan', (text, doubts) => {
    expect(tasksOf(text)).toHaveLength(2);
    expect(warningsOf(text)).toEqual(Array(doubts).fill(expect.stringContaining('may be no plan')));
  });

  it('skips no id where a phase is left out', () => {
    expect(warningsOf('# Plan\n## Phase 1: Pick\n## Phase 2: Press (later)\n## Phase 3: Pack')).toEqual([]);
  });

  it('takes a heading that repeats a number as more of that task', () => {
    const { tasks } = read('# Plan\n## Phase 1: Pick\n## Phase 1 code\nladder()\n## Phase 2: Pack');
    expect(tasks.map(({ text }) => text)).toEqual(['## Phase 1: Pick\n## Phase 1 code\nladder()', '## Phase 2: Pack']);
  });

  it('leaves a deferred phase out unless it is asked for', () => {
    const text = '# Plan\n## Phase 1: Pick\n## Phase 2: Press (Future)\n- [ ] Add a press';
    expect(read(text)).toMatchObject({ tasks: [{ id: '1' }], optionalLeftOut: 1, warnings: [] });
    expect(tasksOf(text, { optional: true })).toHaveLength(2);
  });

  it('keeps a title that names a phase', () => {
    expect(read('# Phase 6: Search\n## Step 1: Index\n## Step 2: Ask')).toMatchObject({
      title: 'Phase 6: Search',
      isSeries: true,
      groups: [],
    });
  });
});

describe('a checklist', () => {
  it('is read in a story about a design', () => {
    const text = `# Story 2.2: Tag Design\n## Tasks / Subtasks\n- [ ] Task 1: Add the table\n## Dev Notes\n${prose(30)}`;
    expect(tasksOf(text)).toEqual(['1 Add the table']);
  });

  it.each(['Success Criteria', 'Testing Checklist', 'Testing', 'Verification', 'Manual QA'])(
    'has no task of %s',
    (name) => {
      const text = `# Plan\n## Phase 1: Pick\n### 1.1 Low\n- [ ] Add a bin\n## Phase 2: Pack\n### 2.1 Lids\n- [ ] Add a lid\n## ${name}\n- [ ] No bruises`;
      expect([tasksOf(text), warningsOf(text)]).toEqual([['1 Pick', '2 Pack'], []]);
    },
  );

  it.each(['Task 1: ', ''])('of a story has a task for each item with subtasks (%j)', (id) => {
    const items = `- [x] ${id}Table\n  - [x] Add it\n- [ ] ${id.replace('1', '2')}Page\n  - [ ] Draw it`;
    const text = `# Story 2.2: Tags\n## Tasks / Subtasks\n${items}\n## QA Results\n### Improvements\n- [x] Tidied`;
    expect([tasksOf(text), warningsOf(text)]).toEqual([['1 Table ✓', '2 Page'], []]);
    expect(ticked(text, 1)).toHaveLength(2);
  });

  it.each([
    ['## Validation\n- [ ] Postcode format', ['1 Code', '2 Validation']],
    ['## Validation\n- [ ] All tests pass', ['1 Add a bin']],
  ])('tells a feature from criteria in %j', (section, tasks) => {
    expect(tasksOf(`# Plan\n## Code\n- [ ] Add a bin\n${section}`)).toEqual(tasks);
  });

  it('keeps the tests that are to be written', () => {
    expect(tasksOf('# Plan\n## Code\n- [ ] Add a bin\n## Test plan\n- [ ] Write tests for the bin')).toEqual([
      '1 Code',
      '2 Test plan',
    ]);
  });

  it.each([
    ['### Task 1: ~~Raise the price~~ **SKIPPED**', true],
    ['### Task 1: Raise the price (cancelled)', true],
    ["- [ ] ~~Raise the price~~ won't do", true],
    ['- [ ] Raise the price — dropped', true],
    ['### Task 1: Count skipped rows', false],
    ['- [ ] Show the cancelled', false],
  ])('or a heading knows whether %j is decided against', (line, done) => {
    expect(read(`# Tasks\n${line}`).tasks).toMatchObject([{ done }]);
  });
});

describe('progress', () => {
  it("is kept in a phase's criteria, a story's, the Progress list and the to-dos", () => {
    expect(ticked(PHASED, 0)).toEqual([
      '- [x] The readme is there: `test -f README.md`',
      '- [x] `LabelIndex` is exported',
    ]);
    expect(ticked(STORIES, 1)).toEqual(['- [x] Typecheck passes']);
    expect(ticked(EXEC_PLAN, 2)).toEqual(['- [x] M3: Add the key.']);
    expect(ticked(TO_DOS, 1)).toEqual(['- [x] Build the booking form']);
    expect(read(PLAN_MODE).format).toBeNull();
  });

  it('is the tasks where there are no milestones', () => {
    const text = '# Undo\n## Progress\n- [x] (2026-01-05) Keep a history\n- [ ] Bind the key\n## Context\nAn array.';
    expect(tasksOf(text)).toEqual(['1 Keep a history ✓', '2 Bind the key']);
  });

  it('goes by the words, with a warning, where it names no milestone', () => {
    const text = EXEC_PLAN.replace(/Milestone \d: (?=.*\.$)|M3: /gm, '');
    expect(tasksOf(text)).toEqual(['1 History ✓', '2 Undo', '3 Key']);
    expect(warningsOf(text)).toEqual([expect.stringMatching(/^3: .* is a guess/)]);
  });

  it('matches words however their accents are saved', () => {
    const text = `# Plan\n## Phase 1: Pêches\n## Phase 2: Mûres\n### To-dos\n${'- [ ] Pêches\n- [ ] Mûres\n- [ ] Sell'.normalize('NFD')}`;
    expect(tasksOf(text)).toHaveLength(3);
  });

  it('does not finish a plan with to-dos that cover only its start', () => {
    const text =
      '# Plan\n## Phase 1: Storage\n## Phase 2: Page\n### To-dos\n- [x] Make the repository\n- [x] Add a linter';
    expect(tasksOf(text)).toEqual(['1 Storage', '2 Page']);
  });
});

describe("the person's boxes", () => {
  it('are never ticked, and go to their task as steps to verify', () => {
    expect(ticked(TRACK, 0)).toEqual(['- [x] Task: Add the crate type']);
    expect(read(TRACK).tasks.map(({ toVerify }) => toVerify)).toEqual([
      ["Task: Conductor - User Manual Verification 'Counting'"],
      undefined,
    ]);
    expect(read(TRACK).tasks[0].text).toMatch(/leave them open\.$/);
  });

  it.each([
    '## 1. Pick\n- [ ] 1.1 Add a bin\n- [ ] 1.2 Manually verify the bin',
    '### Task 1: Pick\n- [ ] 1.1 Add a bin\n- [ ] Manual test: lift it',
    '## Tasks\n- [ ] 1.1 Add a bin\n  - [ ] Lift it (manual)',
  ])('stay open in %j, and do not keep the task open', (text) => {
    expect(ticked(text, 0)).toEqual(['- [x] 1.1 Add a bin']);
    expect(read(text).tasks[0].toVerify).toHaveLength(1);
    expect(read(text.replace('[ ]', '[x]')).tasks).toMatchObject([{ done: true }]);
  });

  it.each([
    ['Manual Verification', '2.1 Run `npm test`', true],
    ['Manual testing and release', '2.1 Tag the version', true],
    ['Manual Verification', '2.1 Run the app and click Save', false],
    ['Manual Verification', '2.1 The bin feels light', false],
    ['Manual testing and QA', '2.1 The bin feels light', false],
    ['Manual check-in', 'Guest list', true],
    ['Manual review queue', 'Sorting', true],
    ['User verification emails', 'Token table', true],
    ['Till', 'Manual checkout for cashiers', true],
    ['Till', 'Manual test runner', true],
    ['Till', 'Manually test page breaks', false],
  ])('under %j, %j is built: %s', (heading, item, isBuilt) => {
    const { tasks } = read(`## 1. Pick\n- [ ] 1.1 Add a bin\n## 2. ${heading}\n- [ ] ${item}`);
    expect([tasks.length, tasks[0].toVerify?.length]).toEqual(isBuilt ? [2, undefined] : [1, 1]);
  });

  it('include the numbered steps of a test by hand', () => {
    const text = '# Plan\n## Phase 1: Pick\n- [ ] Add a bin\n## Manual Testing\n1. [ ] Open it\n2. [ ] Add a crate';
    expect(read(text).tasks).toMatchObject([{ title: 'Pick', toVerify: ['Open it', 'Add a crate'] }]);
  });

  it('are named when nothing is left to build', () => {
    const text = '# Plan\n## Work\n- [x] Round it\n## Then ask the user\n- [ ] No flicker';
    expect([tasksOf(text), warningsOf(text)]).toEqual([
      ['1 Round it ✓'],
      [expect.stringMatching(/^5: .* 1 step for you to verify/)],
    ]);
  });
});

describe('checks', () => {
  it("come from a phase's criteria, but not from the person's", () => {
    expect(read(PHASED).tasks).toMatchObject([{ checks: ['test -f README.md'], leftOut: [] }, { checks: [] }]);
  });

  it('of a closing Verification go to the last task to be built', () => {
    expect(read(PLAN_MODE).tasks.map(({ checks }) => checks)).toEqual([[], ['npm test']]);
    const text = '### Task 1: Pick\n### Task 2: Pack ✅\n## Verification\n```sh\nmake test\nmake deploy\n```';
    expect(read(text).tasks).toMatchObject([
      { checks: ['make test'], leftOut: [{ command: 'make deploy' }] },
      { checks: [] },
    ]);
  });
});

describe('work that is in no task', () => {
  it.each([
    ['## Phase 1: Soil\nDig.\n## Wrap-up\n### Task 1: Sell', '"Phase 1: Soil" (lines 2–3)'],
    ['## Changes\n### 1. Pick\n### 2. Pack\n### Labels\nPrint them.', '"Labels" (lines 5–6)'],
    ['## Step 1: Pick\n## Step 2: Pack\n## Leftovers\n- [ ] Add a bin', '"Leftovers" (lines 4–5)'],
    [
      '## Steps\n### Step 1: Pick\n### Step 2: Pack\n## Testing\n### Step 3: Taste\nOne a row.',
      '"Step 3: Taste" (lines 6–7)',
    ],
    ['- [ ] Add a bin\n### Task 1: Sell', '"Add a bin" (line 2)'],
    ['## Steps\n1. Pick\n2. Sort\n## Shed\n### Step 1: Pack\n### Step 2: Sell', '"Steps" (lines 2–4)'],
    [`## Schema\n${prose(20)}## Steps\n1. Pick\n2. Pack`, '"Schema" (lines 2–22)'],
  ])('is named in %j', (body, part) => {
    const message = `These parts are in no task, so agents get them only as background: ${part}.`;
    expect(read(`# Plan\n${body}`).warnings).toMatchObject([{ message }]);
    expect(checkPlan(`# Plan\n${body}`, { hasProjectChecks: true })).toMatchObject([{ severity: 'warning', message }]);
  });

  it('does not include a long background', () => {
    expect(warningsOf(`# Plan\n## Context\n${prose(40)}## Steps\n1. Pick\n2. Pack\n## Risks\n${prose(20)}`)).toEqual(
      [],
    );
  });
});

describe('the earlier reading', () => {
  const EARLIER = { isEarlierReading: true };

  it('keeps the tasks and boxes that it found, and warns of what it leaves out', () => {
    const text =
      '# Plan\n## Phase 1: Pick\nLow first.\n## Phase 2: Pack\nGently.\n## Testing Checklist\n- [ ] No bruises';
    expect(tasksOf(text, EARLIER)).toEqual(['1 No bruises']);
    expect(read(text, EARLIER).warnings).toMatchObject([{ message: expect.stringContaining('"Phase 2: Pack"') }]);
    expect(read(TRACK, EARLIER).tasks[0].boxes).toHaveLength(2);
  });

  it('gives way where it found none', () => {
    expect(tasksOf(PLAN_MODE, EARLIER)).toEqual(tasksOf(PLAN_MODE));
  });

  it.each([ORCHARD, KIRO, OPENSPEC, RALPHEX, SPEC_KIT])('agrees on the forms that it knew (%#)', (text) => {
    expect(read(text, EARLIER)).toEqual(read(text));
  });
});

it.each([
  ['a numbered list', '# Plan: Harvest\n## Steps\n1. Add a ladder\n2. Add a basket\n3. Add a cart', true],
  ['closing to-dos', TO_DOS, true],
  ['phases with their own text', PHASED, false],
])('in %s, a task sends its agent to the whole plan only if it is a bare item', (_, text, isSent) => {
  expect(read(text).tasks.at(-1).text.includes('Read the whole plan')).toBe(isSent);
});
