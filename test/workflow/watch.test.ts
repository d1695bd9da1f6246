import { describe, expect, test } from 'vitest';
import { dueReplies } from '../../src/workflow/watch/replies.ts';
import { MAX_POINTS } from '../../src/workflow/watch/sights.ts';
import { isPolling } from '../../src/workflow/watch/watching.ts';
import { said, TASKS, twoOut, WatchDriver, watching } from './watch-driver.ts';

const pushesIn = (done: string[]) => done.filter((work) => work.startsWith('publish'));
const repliesOf = (run: WatchDriver, id: string) => dueReplies(run.run, run.pr(id));
const FAILED = { kind: 'failed', problem: 'The forge cannot be reached.', cure: '' } as const;
/** A task is added to the first section once its pull request is open. */
const GROWN = TASKS.toSpliced(1, 0, { title: 'Added', section: '1', id: '9' }).map((task) => ({
  id: task.section,
  ...task,
}));

describe('beginning and ending', () => {
  test('nothing is polled, synced or fixed before the yes', () => {
    const run = twoOut()
      .watch(false)
      .look('1', [said('person', 'a')]);
    expect([run.question.kind, isPolling(run.run), run.work, run.fixes]).toEqual(['start', false, [], []]);
    expect([run.answer('yes').work, isPolling(run.run)]).toEqual([['sync 1'], true]);
  });

  test("its --yes passes the gates of its fixes, and none of a later run's", () => {
    const run = twoOut().edit(null, { task_gate_mode: 'gated' }).watch().settle();
    expect(repliesOf(run.look('1', [said('person', 'a')]).settle(), '1')).toHaveLength(1);
    expect(run.resume().question.kind).toBe('start');
    expect(run.answer('yes').answer('yes').settle().question.kind).toBe('task_gate');
  });

  test('a no leaves the run finished', () => {
    expect(twoOut().watch(false).answer('no').run).toMatchObject({ mode: 'finished', watch: null });
  });

  test("klique watch builds none of the plan's tasks", () => {
    const run = twoOut().watch().settle();
    run.look('1', [said('person', 'a')]).settle();
    run.set('1', 'merged').set('2', 'merged').look('1').settle();
    expect([run.run.mode, run.fixes.length, run.task('3').started_at]).toEqual(['finished', 1, null]);
  });

  test('a task that was added to an open section is not built, and keeps no fix waiting', () => {
    const run = twoOut().edit(GROWN).watch().settle();
    run.look('1', [said('person', 'a')]).settle();
    expect([run.task('9').started_at, repliesOf(run, '1').length]).toEqual([null, 1]);
  });

  test('such a task is not resumed either', () => {
    const run = twoOut().resume(null, GROWN).answer('yes').settle('agent 9').stop();
    expect(() => run.watch()).toThrow('Task 9: Added is under way');
  });

  test('it needs a pull request, and a forge that it can read', () => {
    expect(() => new WatchDriver().answer('no').watch()).toThrow('has no open pull request');
    expect(() => twoOut({ pr_command: 'open-pr' }).watch()).toThrow('cannot watch');
  });

  test('it ends when the last pull request is merged or closed', () => {
    const run = watching();
    const modes = (['merged', 'merged', 'closed'] as const).map(
      (state, index) =>
        run
          .set(`${index + 1}`, state)
          .look(`${index + 1}`)
          .settle().run.mode,
    );
    expect([modes, run.run.watch]).toEqual([['running', 'running', 'finished'], null]);
  });

  test('a stop ends it, with its questions', () => {
    const run = watching()
      .look('1', [said('outsider', 'a')])
      .send({ type: 'stopped' });
    expect([run.run.mode, run.run.watch, run.pr('1').feedback]).toEqual(['finished', null, null]);
  });
});

describe('what it acts on', () => {
  test('all the failures of a commit make one fix, once, and those above are restacked', () => {
    const run = watching();
    const failures = [run.red('1', 'lint'), run.red('1', 'test')];
    const done = [...run.look('1', failures).workUntil(), ...run.look('1', failures).workUntil()];
    expect(run.fixes).toMatchObject([{ delivery: '1', feedback: 'lint failed.\n\ntest failed.' }]);
    expect(pushesIn(done)).toEqual(['publish 1', 'publish 2', 'publish 3']);
  });

  test.each(['person', 'bot'] as const)("a %s's comment is answered once its fix is pushed", (from) => {
    const run = watching().look('2', [said(from, 'a')]);
    expect(repliesOf(run.settle('publish 2'), '2')).toEqual([]);
    const [reply] = repliesOf(run.settle(), '2');
    expect(reply).toMatchObject({ conversation: 'a', commit: run.pr('2').pushed });
    run.send({ type: 'replied', delivery: '2', task: reply.task, conversation: 'a' }).look('2', [said(from, 'a')]);
    expect([repliesOf(run, '2'), run.fixes.length]).toEqual([[], 1]);
  });

  test('a reply that the forge refuses for good is given up, with a warning', () => {
    const run = watching()
      .look('2', [said('person', 'a')])
      .settle();
    run.send({ type: 'replied', delivery: '2', task: run.task('F1').key, conversation: 'a', refusal: 'It is locked.' });
    expect([repliesOf(run, '2'), run.history.at(-1)]).toEqual([[], expect.stringMatching(/no reply.*It is locked/)]);
  });

  test('a new message in a thread is a new fix', () => {
    const run = watching().look('3', [said('person', 'a')]);
    run.settle().look('3', [{ ...said('person', 'a'), keys: ['message a', 'message b'] }]);
    expect(run.fixes).toHaveLength(2);
  });

  test('a fix that changes nothing makes no commit, and the reply gives its reason', () => {
    const run = Object.assign(watching(), { changesNothing: true });
    const { tip } = run.pr('1');
    run.look('1', [said('person', 'a')]).settle();
    expect([run.pr('1').tip, repliesOf(run, '1')]).toMatchObject([tip, [{ commit: null, summary: 'Looked into it.' }]]);
  });

  test('what is too much for one fix goes into the next', () => {
    const points = Array.from({ length: MAX_POINTS + 2 }, (_, index) => said('person', `m${index}`));
    const run = watching().look('3', points).settle().look('3', points);
    expect(run.fixes.map(({ keys }) => keys.length)).toEqual([MAX_POINTS, 2]);
  });

  test('a comment waits while a pull request under it is being fixed', () => {
    const run = watching().look('1', [said('person', 'a')]);
    expect(run.look('2', [said('person', 'b')]).fixes).toHaveLength(1);
    run.settle().look('1').settle();
    expect(run.look('2', [said('person', 'b')]).fixes).toHaveLength(2);
  });

  test('a merge restacks the rest', () => {
    const run = watching().set('1', 'merged').look('1');
    expect([pushesIn(run.workUntil()), run.pr('2').base.name]).toEqual([['publish 2', 'publish 3'], 'main']);
  });

  test('a conflict puts the branch on the newest base, once', () => {
    const run = watching().look('1', [], { has_conflict: true });
    expect([run.work, run.pr('1').follows_base]).toEqual([['sync 1'], true]);
    const { base, stacked_on, tip, pushed, pr } = run.pr('1');
    run.result({ kind: 'synced', base, stacked_on, tip, pushed, pr, placements: [], isBehind: false }).settle();
    expect(run.look('1', [], { has_conflict: true }).work).toEqual([]);
  });

  test("someone else's commit is synced, once", () => {
    const run = watching().look('3', [], { head: 'theirs' });
    expect([run.workUntil(), run.look('3', [], { head: 'theirs' }).work]).toEqual([['sync 1', 'sync 2', 'sync 3'], []]);
  });
});

describe('what it asks', () => {
  test("an outsider's text waits for a yes, and holds nothing else up", () => {
    const run = watching().look('1', [said('outsider', 'a'), said('person', 'b')]);
    expect([run.settle().doubts, run.fixes]).toMatchObject([['outsider'], [{ feedback: 'person says b.' }]]);
    expect(run.answer('yes').fixes[1].feedback).toBe('outsider says a.');
  });

  test('a no leaves it for good', () => {
    const points = [said('outsider', 'a')];
    const run = watching().look('1', points).answer('no').look('1', points);
    expect([run.doubts, run.fixes, isPolling(run.run)]).toEqual([[], [], true]);
  });

  test.each(['open', 'merged'] as const)('a question closes by itself, with the pull request %s', (state) => {
    const points = [said('outsider', 'a')];
    const run = watching().look('1', points).set('1', state);
    expect([run.doubts, run.look('1', state === 'open' ? [] : points).doubts]).toEqual([['outsider'], []]);
  });

  test('a failure that the base has too is a question, unless the base is one of the pull requests', () => {
    const run = watching();
    expect(run.look('2', [run.red('2', 'test', true)]).doubts).toEqual([]);
    expect([run.look('1', [run.red('1', 'test', true)]).doubts, run.fixes]).toEqual([['base_fails'], []]);
  });

  test('a failure waits for the CI of the pull request under it, but not for ever', () => {
    const run = watching().look('1', [], { ci: 'pending' });
    const fixesAfter = (seconds: number) =>
      Object.assign(run, { nowMs: seconds * 1000 }).look('2', [run.red('2')]).fixes;
    expect([fixesAfter(40 * 30).length, fixesAfter(40 * 30 + 1).length]).toEqual([0, 1]);
  });

  test('a failure at which an implementer changed nothing is a question', () => {
    const run = Object.assign(watching(), { changesNothing: true });
    run.look('3', [run.red('3')]).settle();
    expect([run.look('3', [run.red('3')]).doubts, run.fixes.length]).toEqual([['unmended'], 1]);
  });

  test.each([
    ['a yes', (run: WatchDriver) => run.answer('yes')],
    ["a person's comment", (run: WatchDriver) => run.look('3', [said('person', 'a')])],
  ])('max_fix_rounds fixes in a row lead to a question, and %s allows them afresh', (_, allow) => {
    const run = watching({ max_fix_rounds: 2 });
    const failThrice = () => [1, 2, 3].map(() => run.look('3', [run.red('3')]).settle().fixes.length);
    expect([failThrice(), run.doubts]).toEqual([[1, 2, 2], ['limit']]);
    allow(run).settle();
    expect([failThrice(), run.doubts]).toEqual([[4, 5, 5], ['limit']]);
  });
});

describe('in the middle of a fix', () => {
  const fixing = () =>
    watching()
      .look('1', [said('person', 'a')])
      .settle('agent F1');

  test.each([
    ['a stop and klique watch', (run: WatchDriver) => run.stop().watch()],
    ['a stop and klique run', (run: WatchDriver) => run.stop().resume()],
    ['a pause and klique watch', (run: WatchDriver) => run.pause().settle().watch()],
    ['a pause and klique run', (run: WatchDriver) => run.pause().settle().resume()],
  ])('%s neither lose nor double it', (_, interrupt) => {
    const run = interrupt(fixing()).settle();
    run.look('1', [said('person', 'a')]).settle();
    expect([run.fixes.length, repliesOf(run, '1').length, isPolling(run.run)]).toEqual([1, 1, true]);
    expect(run.pr('2').base.commit).toBe(run.task('F1').commit);
  });

  test('a paused watch does not look', () => {
    const run = watching()
      .pause()
      .look('1', [said('person', 'a')]);
    expect([isPolling(run.run), run.fixes]).toEqual([false, []]);
  });

  test('a merge ends it, also at a question, and the rest is restacked', () => {
    const run = fixing().report('blocked').set('1', 'merged').look('1').settle();
    expect([run.question, run.task('F1').skipped, run.pr('2').base.name]).toEqual([undefined, true, 'main']);
  });

  test('a merge that the push meets before any look does still restacks the rest', () => {
    const run = fixing().set('1', 'merged').settle();
    expect([run.pr('1').merged, run.look('2').settle().pr('2').base.name]).toEqual([true, 'main']);
  });

  test('a closed pull request gets no push until it is reopened', () => {
    const run = watching().fix('1').fix('3').set('3', 'closed').look('3');
    expect([pushesIn(run.workUntil()), run.question]).toEqual([['publish 1', 'publish 2'], undefined]);
    expect(pushesIn(run.set('3', 'open').look('3').workUntil())).toEqual(['publish 3']);
  });
});

describe('what it must not miss', () => {
  test('a reopened pull request is watched again, and a closed one causes no more syncs', () => {
    const run = watching().set('3', 'closed').look('3').settle();
    expect(run.look('3').work).toEqual([]);
    run.set('3', 'open').look('3').settle();
    expect([run.pr('3').is_closed, run.look('3', [said('person', 'a')]).fixes.length]).toEqual([false, 1]);
  });

  test('a merge that is seen while the branch above is being synced', () => {
    const run = watching().send({ type: 'sync_requested' }).settle('sync 2');
    run.set('1', 'merged').look('1').settle();
    expect(run.look('2').settle().pr('2').base.name).toBe('main');
  });

  test('a restack that a stop dropped', () => {
    const run = watching().fix('1').set('1', 'merged').settle().look('2');
    run.send({ type: 'stopped' }).resume().settle();
    expect(run.look('2').settle().pr('2').base.name).toBe('main');
  });

  test('a job that failed while the forge was away is tried again once it is back', () => {
    const run = watching().set('1', 'merged').look('1').result(FAILED);
    expect(run.send({ type: 'forge_troubled', problem: FAILED.problem }).question.kind).toBe('error');
    expect(run.send({ type: 'forge_troubled', problem: null }).work).toEqual(['sync 1']);
  });
});

describe.each([{}, { fast: true }])('while later sections are being built, with %j', (flags) => {
  const building = (until: string) => new WatchDriver({}, { yes: true, watch: true, ...flags }).settle(until);

  test('a fix comes after the task under way, and the later sections stand on it', () => {
    const run = building('agent 2').look('1');
    const done = run.look('1', [said('person', 'a')]).workUntil();
    expect(done.filter((work) => work.startsWith('commit'))).toEqual(['commit 2', 'commit F1', 'commit 3']);
    run.look('1').look('2').look('3').settle();
    expect([run.pr('2').base.commit, run.pr('3').base.commit]).toEqual([run.task('F1').commit, run.pr('2').pushed]);
  });

  test('the merge of the only open pull request does not end the watch', () => {
    const run = building('agent 2').set('1', 'merged').look('1').settle();
    expect([isPolling(run.run), run.pr('2').base.name, run.pr('3').pr.number]).toEqual([true, 'main', 3]);
  });

  test('a merge that the start of a section meets restacks those that are out', () => {
    const run = building('open 3').set('1', 'merged').settle();
    expect(run.look('2').settle().pr('2').base.name).toBe('main');
  });
});

test.each([
  ['watch', (run: WatchDriver) => run.watch(false).answer('yes').settle()],
  ['fix', (run: WatchDriver) => run.fix('1')],
])('a %s that follows a stopped watch asks before the config takes a safeguard away', (_, begin) => {
  const run = twoOut({ verify: ['test'] }).watch(false);
  begin(run.send({ type: 'stopped' })).edit(null, { verify: [] });
  expect([run.question?.kind, run.run.settings.verify]).toEqual(['changed', ['test']]);
});

describe('a pull request that has lost all its commits', () => {
  const emptied = () =>
    watching().stored((run) => {
      const last = run.deliveries[2];
      Object.assign(last, { tip: last.base.commit, pushed: last.base.commit });
    });

  test.each(['merged', 'closed'] as const)('is taken as %s, and starts no sync of the others', (state) => {
    const run = emptied().set('3', state).look('3');
    expect([run.work, run.pr('3').merged, run.pr('3').is_closed]).toEqual([[], state === 'merged', state === 'closed']);
  });

  test('is watched again once it is reopened', () => {
    const run = emptied().set('3', 'closed').look('3').set('3', 'open').look('3');
    expect([run.work, run.pr('3').is_closed]).toEqual([[], false]);
  });
});
