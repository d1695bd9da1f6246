import { expect, test } from 'vitest';
import { verdictLine } from '../../src/wording/review.ts';
import { Driver } from './driver.ts';

const REVIEW = {
  of: { kind: 'branch', ref: 'refs/heads/feature', name: 'feature' },
  commit: 'tip',
  tree: 'tree',
  has_uncommitted: false,
  base: { name: 'main', commit: 'base' },
  purpose: 'commits',
  verdict: null,
};

function review(settings = {}) {
  const run = new Driver([{ title: 'feature' }], { verify: ['test'], reviews: ['spec', 'quality'], ...settings });
  return run.stored((stored) => Object.assign(stored, { review: { ...REVIEW, unformatted: [], unheard: [] } })).begin();
}
const approved = (run) => run.report('approved').report('approved');
const finding = (run, changes) => run.result({ ...run.checking(), ...changes });
const sign = (kind) => ({ kind, path: 'a.ts', text: 'Look.', id: kind });

/** Lets the review tidy up, which is all that it may have left to do. */
function verdictOf(run) {
  expect(run.doing).toEqual(['discard']);
  run.result({ kind: 'discarded' });
  expect([run.run.mode, run.doing, run.question, run.task('1').commit]).toEqual(['finished', [], undefined, null]);
  return verdictLine(run.run.review, run.run.review.verdict);
}

test.each([
  ['Passed.', (run) => approved(run.check())],
  ['Passed.', (run) => approved(finding(run, { signs: [sign('proves_nothing')] }))],
  ['Not passed: 1 failed check.', (run) => approved(run.check('test'))],
  ['Not passed: 1 alert.', (run) => approved(finding(run, { signs: [sign('tests_weakened')] }))],
  ['Not passed: 1 alert.', (run) => approved(finding(run, { signs: [sign('protected')] }))],
  ['Not passed: 1 alert, 2 reviewers not started.', (run) => finding(run, { signs: [sign('secret')] })],
  ['Not passed: 1 unformatted file.', (run) => approved(finding(run, { unformatted: ['a.ts'] }))],
  ['Not passed: changes asked for by 1 reviewer.', (run) => run.check().report('needs-changes').report('approved')],
  [
    'Not passed: 1 problem kept it from being checked, 2 reviewers not started.',
    (run) => finding(run, { obstacles: ['A conflict.'], checks: [] }),
  ],
  [
    "Not passed: the files changed in klique's worktree.",
    (run) => approved(finding(run, { snapshot: { tree: 'other', files: [], file_count: 1 } })),
  ],
  ['Not passed: it was stopped before the end.', (run) => run.check().report('approved').stop()],
  [
    'Not passed: no check and no reviewer is configured.',
    (run) => run.edit(null, { verify: [], reviews: [] }).answer('yes').check(),
  ],
])('a review ends with "%s", and with no fix round, gate or commit (%#)', (line, steps) => {
  expect(verdictOf(steps(review()))).toBe(line);
});

test.each([
  [{ kind: 'silent', problem: null }, 3],
  [{ kind: 'lost', what: 'vanished' }, 3],
  [{ kind: 'tampered' }, 2],
  [{ kind: 'stuck', what: 'exited', screen: '' }, 1],
])('a reviewer who is %j is no approval, and the next still reads', (status, tries) => {
  const run = review().check();
  for (let left = tries; left > 0; left--) run.see(status);
  expect(verdictOf(run.report('approved'))).toBe('Not passed: no report from 1 reviewer.');
});

test('the slow checks of a branch count too', () => {
  expect(verdictOf(approved(review({ verify_delivery: ['slow'] }).check('slow')))).toBe('Not passed: 1 failed check.');
});

test.each(['advance', 'skip', 'done', 'back', 'reset'])('"%s" is refused', (move) => {
  expect(() => review().check().move(move, '1')).toThrow('nothing is built, skipped or waived');
});

test('a review whose task leaves its plan does not pass', () => {
  expect(verdictOf(review().check().edit([]))).toBe('Not passed: it was stopped before the end.');
});

test('a review stays over when its plan is read again', () => {
  const run = approved(review().check('test'));
  verdictOf(run);
  expect(run.edit(null).task('1').phase).toBe('done');
});
