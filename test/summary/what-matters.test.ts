import { expect, test } from 'vitest';
import { summaryPage } from '../../src/cli/summary/page.ts';
import { summaryText } from '../../src/cli/summary/text.ts';
import { Night } from '../support/night.ts';
import { UNATTENDED } from '../workflow/driver.ts';

const UNGATED = { task_gate_mode: 'auto', fix_gate_mode: 'auto' };
const COUNTS = { passed: 12, failed: 0, skipped: 0 };
const some = (...names) => ({ names, count: names.length });
const sign = (kind, text) => ({ kind, path: 'a.ts', text, id: kind });
const named = (gained, lost = some()) => ({ ...COUNTS, has_names: true, base: COUNTS, gained, lost });

/** The checks pass, with these signs, and with these tests for each check in turn. */
function check(night, { signs = [], tests = [] }) {
  const result = night.checking();
  const checks = result.checks.map((one, index) => ({ ...one, tests: tests[index] }));
  return night.result({ ...result, signs, checks });
}

test('alerts follow the verdict, the gravest first, and make a finished run one to look at', () => {
  const night = new Night([{ title: 'Parser' }, { title: 'Printer' }], UNATTENDED, { yes: true });
  check(night.begin().agent(1, 'complete'), { signs: [sign('flaky', 'It failed once.')] }).commit();
  const signs = [sign('protected', 'It changes a.ts.')];
  check(night.begin().agent(1, 'complete'), { signs }).agent(1, 'complete', { summary: 'It has to.' });
  const summary = check(night, { signs }).answer('accept').commit().summary();

  expect(summary.verdict.state).toBe('done_with_concerns');
  expect(summaryText(summary).split('\n').slice(0, 6)).toEqual([
    'Finished, but take a look: 2 of 2 tasks done, 2 alerts.',
    'plan.md',
    '',
    'Alerts',
    '  ! Task 2: protected (stop, accepted by the person): It changes a.ts. The implementer says: “It has to.”',
    '  ! Task 1: flaky (show): It failed once.',
  ]);
  expect(summaryText(summary)).not.toContain('Needs your attention');
  expect(summaryPage(summary)).toMatch(/<h2>Alerts.*accepted by the person.*It has to\..*It failed once.*<h2>Tasks/s);
});

test('an alert that the implementer undid, or whose task was skipped, is gone', () => {
  const night = new Night([{ title: 'Parser' }, { title: 'Printer' }], UNATTENDED, { yes: true });
  const signs = [sign('tests_weakened', 'A test is gone.')];
  check(night.begin().agent(1, 'complete'), { signs }).agent(1, 'complete').check().commit();
  check(night.begin().agent(1, 'complete'), { signs });
  expect(night.summary().tasks.map(({ alerts }) => alerts.length)).toEqual([0, 1]);
  const { tasks } = night.move('skip', '2').result({ kind: 'discarded' }).summary();
  expect(tasks.map(({ alerts }) => alerts)).toEqual([[], []]);
});

test.each([
  [[undefined, named(some('a', 'b'))], '✓ all: 12 tests passed; 2 gained: a, b (+1 check)'],
  [[named(some()), 'unknown'], '✓ own: 12 tests passed; none gained or lost (+1 check)'],
  [['unknown', undefined], '✓ own: klique cannot tell which tests ran'],
  [
    [undefined, { ...COUNTS, has_names: false, base: { ...COUNTS, passed: 20 }, gained: null, lost: null }],
    '✓ all: 12 tests passed; 20 passed on the base; klique cannot tell their names',
  ],
  [
    [named(some(), some('w', 'x', 'y', 'z')), named(some('a'))],
    '✓ own: 12 tests passed; 4 lost: w, x, y, …\n      ✓ all: 12 tests passed; 1 gained: a\n',
  ],
])('a task shows the check that says the most, and every one that lost tests: %#', (tests, shown) => {
  const night = new Night([{ title: 'Parser', checks: ['own'] }], { ...UNATTENDED, verify: ['all'] });
  check(night.begin().agent(1, 'complete'), { tests }).commit();
  expect(summaryText(night.summary())).toContain(shown);
});

test("a reviewer's issue is open until that reviewer approves, and then only the last notes stay", () => {
  const night = new Night([{ title: 'Parser' }], { ...UNGATED, reviews: ['spec'] }).build();
  night.agent(1, 'needs-changes', { issues: ['No docs'] });
  expect(summaryText(night.summary())).toContain('Issue (spec reviewer): No docs');
  night
    .agent(1, 'complete')
    .check()
    .agent(1, 'approved', { notes: ['Long name'] })
    .commit();
  expect(night.summary().tasks[0]).toMatchObject({ issues: [], notes: [{ by: 'spec reviewer', text: 'Long name' }] });
  expect(summaryText(night.summary())).toMatch(/Sent back for: No docs\n +Note \(spec reviewer\): Long name/);
});

test('seven tasks with two reviews and a fix round each take under 45 lines, until the attempts are asked for', () => {
  const drafts = Array.from({ length: 7 }, (_, index) => ({ title: `Part ${index}`, checks: ['one', 'two'] }));
  const night = new Night(drafts, { ...UNGATED, verify: ['all'] }, { yes: true });
  const files = new Map([['c0ffee0', ['a', 'b', 'c', 'd', 'e', 'f', 'g']]]);
  for (const _ of drafts) {
    night.begin().agent(5, 'complete', { summary: 'Built it.\n\nIn many lines.' }).check('all').agent(2, 'complete');
    check(night, { tests: [named(some('a')), undefined, named(some('a'))] });
    night.agent(1, 'approved').agent(1, 'approved').commit();
  }
  const summary = night.summary(true, files);
  expect(summaryText(summary)).toContain('Files: a, b, c, d, e and 2 more');
  expect(summaryText(summary).split('\n').length).toBeLessThan(45);
  expect(summaryText(summary, true).match(/attempt \d:/g)).toHaveLength(28);
  expect([summaryPage(summary), summaryPage(summary, true)].map((page) => page.includes(' open>'))).toEqual([
    false,
    true,
  ]);
});

test("each section's final review is named for it", () => {
  const drafts = ['1', '2'].map((section) => ({ title: `Part ${section}`, section }));
  const night = new Night(
    [drafts[0], { title: 'More', section: '1' }, drafts[1], { title: 'Last', section: '2' }],
    { ...UNATTENDED, final_review: true },
    { yes: true },
  );
  for (const _ of drafts) {
    night.open().build().commit().build().commit();
    night.begin().check().agent(1, 'approved').result({ kind: 'discarded' });
    while (night.doing.includes('record')) night.result({ kind: 'recorded' });
  }
  expect(summaryText(night.summary()).match(/✓ Final review of PR \d/g)).toEqual([
    '✓ Final review of PR 1',
    '✓ Final review of PR 2',
  ]);
});
