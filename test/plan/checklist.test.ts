import { describe, expect, it } from 'vitest';
import { withTicks } from '../../src/plan/checklist/ticks.ts';
import { readPlan } from '../../src/plan/read.ts';
import { KIRO, OPENSPEC, RALPHEX, SPEC_KIT } from './checklists.ts';

const AS_RUN = { unit: 'group', optional: false };
const summary = (text, options) =>
  readPlan(text, options).tasks.map(({ id, done, optional }) => `${id}${done ? ' done' : ''}${optional ? '*' : ''}`);
const prose = (lines) => 'The scale gives grams.\n'.repeat(lines);

describe('items', () => {
  it("are spec-kit's T boxes, in their phases", () => {
    const plan = readPlan(SPEC_KIT);
    expect(plan).toMatchObject({
      format: 'checklist',
      groups: [
        { kind: 'phase', id: '1', title: 'Setup', preamble: '**Purpose**: An empty project.' },
        { kind: 'phase', id: '2' },
      ],
      warnings: [],
    });
    expect(summary(SPEC_KIT)).toEqual(['T001 done', 'T002', 'T003', 'T004', 'T005']);
    expect(plan.tasks.slice(2)).toMatchObject([
      {
        title: '[P] [US1] Test the scale in',
        line: 18,
        group: 1,
        parallel: true,
        text: expect.stringMatching(/no crate$/),
      },
      { dependsOn: ['T002', 'T003'] },
      { checks: ['npm test'] },
    ]);
  });

  it("are Kiro's leaves, indented or not", () => {
    expect(summary(KIRO)).toEqual(['1 done', '2.1 done', '2.2', '2.3*', '3.1*', '4.1*']);
    expect(readPlan(KIRO).groups.map(({ id }) => id)).toEqual(['2', '3', '4']);
  });

  it('take in a parent that has work of its own, when they are to be built', () => {
    expect(summary(KIRO, { optional: false })).toEqual(['1 done', '2.1 done', '2.2', '3']);
    expect(summary(KIRO, { optional: true })).toEqual(['1 done', '2.1 done', '2.2', '2.3*', '3', '3.1*', '4.1*']);
  });

  it("are all of OpenSpec's boxes, numbered where they have no id", () => {
    expect(summary(OPENSPEC)).toEqual(['1.1 done', '1.2a', '2.1', '2.2', '3.1']);
  });

  it('are the outer boxes of a list made by hand, less its criteria', () => {
    const text =
      '# Harvest\n\n## To do\n\n* [ ] Pick\n\t* [ ] low first\n+ [x] 3 ladders\n\n## Acceptance criteria\n\n- [ ] No bruises';
    expect(readPlan(text).tasks).toMatchObject([
      { id: '1', title: 'Pick' },
      { id: '2', title: '3 ladders', done: true },
    ]);
  });

  it.each([
    ['- [ ] **T001**: Pick', 'T001'],
    ['- [ ] [T-7] Pick', 'T-7'],
    ['- [ ] T002a Pick', 'T002a'],
    ['- [ ] **1.2 Pick**', '1.2'],
    ['- [ ] Task 1.1: Pick', '1.1'],
    ['7. [ ] Pick', '7'],
    ['- [ ] 1.0 Trees\n  - [ ] 1.1 Pick', '1.1'],
    ['- ［ ］ 2、Pick', '2'],
  ])('have an id in %j', (item, id) => {
    expect(readPlan(`# Tasks\n${item}`).tasks).toMatchObject([{ id, title: 'Pick' }]);
  });

  it.each([
    ['- [ ] ~~T004~~ Dropped', { done: true }],
    ['- [ ] ~~Pick~~ — dropped', { done: true }],
    ['- [ ] ~~Pears~~ Apples first', { done: false }],
    ['- [~] Pick', { done: false }],
    ['- [ ]\\* Pick', { optional: true }],
    ['- [ ] Pick (optional)', { optional: true }],
    ['## Future work\n- [ ] Pick', { optional: true }],
    ['- [ ] T001 Write failing tests for the scale', { endsRed: true }],
  ])('read %j as %j', (item, task) => {
    expect(readPlan(`# Tasks\n${item}`).tasks).toMatchObject([task]);
  });

  it('warn of an open box among them that is passed over', () => {
    const { warnings } = readPlan('- [ ] T001 Pick\n- [ ] Pack\n- [ ] T002 Sell');
    expect(warnings).toMatchObject([{ line: 2, message: expect.stringContaining('no id') }]);
  });

  it('outweigh a note on one of them that has a task heading', () => {
    expect(summary(`${KIRO}\n## Notes\n\n### Task 2: what went wrong`)).toEqual(summary(KIRO));
  });
});

it.each([
  ['criteria', '# Scale\n## Acceptance Criteria\n- [ ] Shows grams'],
  ['the next steps of a design', `# Scale design\n${prose(3)}## Next steps\n${'- [ ] Write a plan\n'.repeat(4)}`],
  ['the phases of a design', `# Scheduled tasks — Design\n${prose(30)}## Phase 1\n- [ ] Buy it\n- [ ] Mount it`],
  ['a few boxes in an essay', `# On scales\n${prose(30)}- [ ] Ask a grower`],
  ['links', '# Tasks\n- [x](notes.md)\n- [P] marks parallel work'],
  ['an example', '# Tasks\n```\n- [ ] T001 Pick\n```\n<!--\n- [ ] T002 Pack\n-->'],
])('%s are no checklist', (_, text) => {
  expect(readPlan(text)).toMatchObject({ tasks: [], format: null });
});

describe('groups as tasks', () => {
  it('hold their items, prose, checks and dependencies', () => {
    const plan = readPlan(SPEC_KIT, AS_RUN);
    expect(plan.tasks).toMatchObject([
      { id: '1', title: 'Setup', done: false, group: null, dependsOn: [] },
      { id: '2', title: 'Weighing', checks: ['npm test'], dependsOn: ['1'] },
    ]);
    expect(plan.tasks[0].text).toMatch(
      /\[x\] is done already.*An empty project.*\[X\] T001.*T002 \[P\] Add the linter$/s,
    );
    expect(plan.tasks[1].text).toMatch(/A crate has a weight\.$/);
    expect(plan.closing).toMatch(/^## Review/);
  });

  it('name the optional items that are left out, and keep their ids when those are asked for', () => {
    const plan = readPlan(KIRO, AS_RUN);
    expect(summary(KIRO, AS_RUN)).toEqual(['1 done', '2', '3']);
    expect(plan.optionalLeftOut).toBe(3);
    expect(plan.tasks[1].text).toMatch(
      /Round to kilos\n {2}- _Requirements: 2.2_\n\n.*left out.*\n\n- 2.3 Test the rounding$/,
    );
    expect(summary(KIRO, { unit: 'group', optional: true })).toEqual(['1 done', '2', '3', '4*']);
  });

  it('cut a long list with no groups into tens', () => {
    const text = Array.from({ length: 21 }, (_, row) => `- [ ] Pick row ${row}`).join('\n');
    expect(readPlan(text, AS_RUN).tasks.map(({ id, title, boxes }) => [id, title, boxes.length])).toEqual([
      ['1', 'Pick row 0 (and 9 more)', 10],
      ['2', 'Pick row 10 (and 9 more)', 10],
      ['3', 'Pick row 20', 1],
    ]);
  });

  it('stay in their PR sections', () => {
    const plan = readPlan('## PR 1: A\n- [ ] 1.1 Pick\n\n→ Open PR: "Pick"\n## PR 2: B\n- [ ] 2.1 Pack', AS_RUN);
    expect(plan.groups).toMatchObject([
      { kind: 'pr', prTitle: 'Pick' },
      { kind: 'pr', prTitle: null },
    ]);
    expect(plan.tasks).toMatchObject([{ group: 0, text: expect.not.stringContaining('Open PR') }, { group: 1 }]);
  });

  it('end red in a phase that only writes tests', () => {
    const text = '## Phase 3.2: Tests First (TDD)\n- [ ] T001 Test it\n## Phase 3.3: Code\n- [ ] T002 Build it';
    expect(readPlan(text, AS_RUN).tasks.map(({ endsRed }) => endsRed)).toEqual([true, false]);
  });
});

describe('ticking', () => {
  /** The lines that change in a copy of the plan. */
  const ticked = (text, address, options, copy = text) => {
    const { boxes } = readPlan(text, options).tasks.find((task) => task.address === address);
    const before = copy.split('\n');
    return withTicks(copy, boxes)
      .split('\n')
      .flatMap((line, at) => (line === before[at] ? [] : `${at + 1} ${line.trim()}`));
  };

  it('takes an item with its steps', () => {
    expect(ticked(SPEC_KIT, 'T003')).toEqual([
      '18 - [x] **T003** [P] [US1] Test the scale in',
      '20 - [x] with no crate',
    ]);
  });

  it('takes a parent with its last required item, and no optional one', () => {
    const both = ['7 - [x] 2. Weigh crates', '10 - [x] 2.2 Round to kilos'];
    expect(ticked(KIRO, '2', AS_RUN)).toEqual(both);
    expect(ticked(KIRO, '2.2')).toEqual(both);
    expect(ticked(KIRO.replace('[x] 2.1', '[ ] 2.1'), '2.2')).toEqual(both.slice(1));
    expect(ticked(KIRO, '3.1')).toEqual(['17 - [x]* 3.1 Test the price']);
  });

  it('tells boxes with the same words apart', () => {
    expect(ticked(OPENSPEC, '3', AS_RUN)).toEqual(['13 - [x] Run the tests']);
    expect(ticked(RALPHEX, '2')).toEqual(['14 - [x] round to kilos', '15 - [x] run tests']);
  });

  it('finds an item that was moved, renumbered or given a note', () => {
    expect(
      ticked(OPENSPEC, '1.2a', {}, '# New\n\n## 5. Store\n- [ ] 1.2a Add a view\n- [ ] 5.1 Add the index'),
    ).toEqual(['5 - [x] 5.1 Add the index']);
    expect(ticked(OPENSPEC, '1.2a', {}, OPENSPEC.replace('index', 'index (on id)'))).toEqual([
      '4 - [x] 1.2a Add the index (on id)',
    ]);
  });

  it('ticks no other box for one that the copy lacks', () => {
    expect(ticked(OPENSPEC, '1.2a', {}, OPENSPEC.replace('Add the index', 'Drop the table'))).toEqual([]);
    expect(ticked(OPENSPEC, '3.1', {}, OPENSPEC.split('## 3')[0])).toEqual([]);
  });
});

describe('headings over boxes', () => {
  it('are a checklist only if each task is a list of plain boxes', () => {
    expect(readPlan(RALPHEX).format).toBe('checklist');
    expect(readPlan(RALPHEX.replace('add the driver', '**Step 1: Add the driver**')).format).toBeNull();
    expect(readPlan('### Task 1: Pick\n**Acceptance Criteria:**\n- [ ] No bruises').format).toBeNull();
  });

  it.each([
    ['- [x] pick\n- [X] pack', true],
    ['- [x] **Step 1: Pick**', true],
    ['- [x] pick\n  - [ ] low first', false],
    ['- [x] pick\n- [-] pack', false],
    ['- [x] ladders\n\n**Step 1: Pick**', false],
    ['**Prerequisites:**\n- [x] A ladder\n\nPick them.', false],
    ['**Status:** ✅ Done', true],
    ['Status: done', false],
  ])('know whether %j is done', (body, done) => {
    expect(readPlan(`### Task 1: Harvest\n${body}`).tasks[0].done).toBe(done);
  });
});
