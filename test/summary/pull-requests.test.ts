import { describe, expect, test } from 'vitest';
import { pullRequestBody } from '../../src/briefs/pull-request/body.ts';
import { liveText } from '../../src/cli/follow/live-text.ts';
import { backgroundHint, resumeHint } from '../../src/cli/render.ts';
import { summaryPage } from '../../src/cli/summary/page.ts';
import { summaryText } from '../../src/cli/summary/text.ts';
import { gainOf } from '../../src/client/summary/gain.ts';
import { progressOf } from '../../src/client/views/labels.ts';
import { prText } from '../../src/client/views/pull-request-labels.ts';
import { questionViews, runView } from '../../src/client/views/views.ts';
import { readPlan } from '../../src/plan/read.ts';
import { sections } from '../support/deliveries.ts';
import { MINUTE, Night } from '../support/night.ts';
import { UNATTENDED } from '../workflow/driver.ts';

const TASKS = ['1', '2'].map((section) => ({ title: `Part ${section}`, section }));
const SETTINGS = { ...UNATTENDED, push_remote: 'origin', after_pr: 'continue' };
const OPEN = { state: 'open', head: 'c0ffee0', ci: 'passed', review: null, has_conflict: false };
const COMMENT = { keys: ['message 1'], text: 'Why?', from: 'person', conversation: 'c', failsOnBase: false };

/** Two pull requests, the second on the first, each of which took ten minutes. */
function stack(flags = {}) {
  const night = new Night(TASKS, SETTINGS, flags);
  const deliver = () => night.begin().agent(10, 'complete').check().commit().publish().result({ kind: 'recorded' });
  night.open();
  deliver();
  night.answer('yes');
  const found = { tip: null, found: [], merged: [], pushed: null, pr: null };
  night.result({ kind: 'opened', base: { name: 'first', commit: 'c0ffee0' }, stacked_on: ['1'], ...found });
  night.begin('c0ffee0').agent(10, 'complete').check().result({ kind: 'committed', commit: 'second' });
  return night.publish().result({ kind: 'recorded' });
}

const see = (night, status, points = null) =>
  night.send({ type: 'pr_seen', delivery: '1', status: { ...OPEN, ...status }, points });
const first = (night, hasEngine) => runView(night.run, hasEngine).deliveries[0];
const concerns = (night) => night.summary().concerns.map(({ kind, command }) => [kind, command]);
const fixed = (night) => night.fix('1').build().result({ kind: 'committed', commit: 'fixed' }).publish();

/** Each sync that is due finds its branch as it was, apart from `changes`. */
function sync(night, changes = {}) {
  while (night.doing.includes('sync')) {
    const { id, base, stacked_on, tip, pushed, pr } = night.run.deliveries.find(({ errand }) => errand === 'sync');
    const facts = { base, stacked_on, tip, pushed, pr, placements: [], isBehind: false };
    night.result({ kind: 'synced', ...facts, ...changes[id] });
  }
  return night;
}

describe('with no watch', () => {
  test('a pull request is as last seen, and what holds it up has its cure', () => {
    const night = see(stack(), { ci: 'failed', review: 'changes_requested', has_conflict: true });
    expect(prText(first(night))).toMatch(/^open: CI failed, changes requested, conflicts .*as last seen.*Mar 0\d, /);
    expect(concerns(night)).toEqual([
      ['conflict', 'klique watch plan.md'],
      ['ci', 'klique fix 1 --plan plan.md'],
      ['changes_requested', 'klique fix 1 --plan plan.md'],
    ]);
    expect(night.summary().verdict.text).toMatch(/^Finished, but take a look.*1 pull request with red CI/);
    expect(summaryPage(night.summary())).toContain('pull request open: CI failed');
  });

  test('a fix outdates red CI, and leaves the stack behind until a sync', () => {
    const night = fixed(see(stack(), { ci: 'failed' }));
    expect(prText(first(night))).toContain('CI not seen for the last push');
    expect(concerns(night)).toEqual([['behind', 'klique sync plan.md']]);
    sync(night.send({ type: 'sync_requested' }), { 2: { base: { name: 'first', commit: 'fixed' } } });
    expect(night.summary().verdict.state).toBe('done');
  });

  test('a closed one does not read as open', () => {
    const night = sync(see(stack(), { ci: 'failed' }).send({ type: 'sync_requested' }), { 1: { isClosed: true } });
    expect(first(night)).toMatchObject({ state: 'open', pr_state: 'closed', pr_status: null });
    expect(concerns(night)).toEqual([['closed', 'klique sync plan.md']]);
    expect(summaryText(night.summary())).toContain('pull request closed without a merge');
  });

  test.each([
    ['pending', /still running on PR 1/],
    ['unknown', /could not read all the CI of PR 1/],
    ['passed', /committed and pushed\.$/],
  ])('the question of a fix tells of CI that is %s', (ci, told) => {
    const night = see(stack(), { ci }).send({ type: 'fix_requested', delivery: '1', text: 'Slow.', from: 'forge' });
    expect(questionViews(night.run)[0].text).toMatch(told);
  });
});

describe('a run that only watches', () => {
  test('says so, and what it sees is live only while it can look', () => {
    const night = see(stack({ watch: true }), { ci: 'pending' }, []);
    const view = runView(night.run);
    expect(progressOf(view).progress).toBe('2/2 done, watching 2 pull requests');
    expect(liveText(view, null)).toBe('2/2 done · watching · PR 1: CI running · PR 2: open');
    expect(backgroundHint('plan.md', view)).toMatch(/goes on in the background.*klique watch plan.md/s);
    expect(night.summary().verdict).toEqual({ state: 'running', text: 'Watching: 2 of 2 tasks done.' });
    expect([prText(first(night)), first(night, false).pr_status.is_live]).toEqual(['open: CI running', false]);
    expect(night.summary(false).concerns[0].command).toBe('klique watch plan.md');

    night.send({ type: 'forge_troubled', problem: 'No route.\nTry later.' });
    expect(liveText(runView(night.run), null)).toBe('2/2 done · The watch is held up: No route.');
    expect([concerns(night), first(night).pr_status.is_live]).toEqual([[['watch', null]], false]);
    expect(resumeHint(runView(night.pause().run))).toBe('The watch is paused. To go on: klique watch plan.md');
  });

  test('has that time told apart, also when the watch begins later', () => {
    const night = stack().after(30).send({ type: 'watch_requested', yes: true });
    const summary = sync(night).after(600).summary();
    expect(summary.totals.time_ms).toMatchObject({ implement: 20 * MINUTE, idle: 30 * MINUTE, watch: 600 * MINUTE });
    expect(summaryText(summary)).toMatch(/Time +50 min, plus 10 h.* only watching/);
    const together = summary.tasks.map((task) => ({ ...task, beside: ['other'] }));
    expect(gainOf(together, summary.spans, summary.totals.elapsed_ms).run_ms).toBe(20 * MINUTE);
  });

  test('tells a fix that changed nothing as that', () => {
    const night = see(stack({ watch: true }), {}, [COMMENT])
      .begin()
      .agent(1, 'complete', { summary: 'It is right.' });
    night.result({ ...night.checking(), snapshot: { tree: 'tree', files: [], file_count: 0 } });
    night.result({ kind: 'discarded' });
    expect(summaryText(night.summary())).toMatch(/F1 .*\(no change needed.*\n +The implementer says: It is right\./);
    const { run } = night;
    const input = {
      run,
      delivery: run.deliveries[0],
      plan: readPlan(sections(1, 1)),
      verified: [],
      privateFolders: [],
    };
    const { log } = pullRequestBody({ ...input, evidence: () => ({ checks: [], reviews: [], rounds: [] }) });
    expect(log).toContain('found nothing to change');
  });
});
