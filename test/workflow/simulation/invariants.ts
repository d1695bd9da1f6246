import { ok } from 'node:assert';
import { describeOverride } from '../../../src/wording/terms.ts';
import type { Intent } from '../../../src/workflow/next.ts';
import { blockers, lackOf } from '../../../src/workflow/parallel/waiting.ts';
import { isActive, isOpen, openQuestions, visitOf } from '../../../src/workflow/queries.ts';
import type { Override, Run, Stage, Work } from '../../../src/workflow/state.ts';
import { isPolling } from '../../../src/workflow/watch/watching.ts';
import { soulOf } from './checkout.ts';
import type { Ledger } from './ledger.ts';
import { authorOf, originalOf } from './repository.ts';
import type { World } from './world.ts';

// The promises that hold after every event. The ledger judges those that concern one commit or one launch.

/** A review may be absent or waived, a changed tree is checked again, and a new config can add an earlier review. */
const FOLLOWS: Record<Stage, Stage[]> = {
  planned: ['implementing'],
  implementing: ['verifying'],
  verifying: ['implementing', 'spec_review', 'quality_review', 'done'],
  spec_review: ['implementing', 'verifying', 'quality_review', 'done'],
  quality_review: ['implementing', 'verifying', 'spec_review', 'done'],
  done: [],
};

export function checkIdentityAndStages(before: Run, after: Run, ledger: Ledger, wasDiscarded: boolean): void {
  ok(new Set(after.tasks.map(soulOf)).size === after.tasks.length, 'a task was taken for a new one');
  for (const old of before.tasks) {
    if (old.extra?.kind === 'final_review') continue;
    const task = after.tasks.find(({ key }) => key === old.key);
    ok(task && soulOf(task) === soulOf(old), `the progress of ${soulOf(old)} passed to another task`);
    if (task.phase === old.phase || FOLLOWS[old.phase].includes(task.phase)) continue;
    // A rewind takes its commit off, and a replay takes it up where it was.
    if (task.carried || old.carried) continue;
    if (old.work && visitOf(old.work)?.phase === task.phase) continue;
    const isOverridden = task.phase === 'done' && ledger.of(soulOf(task)).round.isOverridden;
    const isAsMarked = !task.commit && task.phase === (task.marked_done ? 'done' : 'planned');
    ok(
      isOverridden || (isAsMarked && (!old.work?.base || wasDiscarded)),
      `${soulOf(task)}: ${old.phase} → ${task.phase}`,
    );
  }
}

export function checkBranches(run: Run, world: World): void {
  const branches = [...world.branches.values()];
  for (const task of run.tasks) {
    const soul = soulOf(task);
    ok(!task.carried || task.phase !== 'done', `${soul} came off its branch, and counts as done`);
    // The engine does not run these again on the same files.
    const { passed_on: passedOn, checks } = task.work ?? {};
    for (const { command } of passedOn ? checks : [])
      ok(world.passed.has(`${passedOn.tree} ${command}`), `${command} counts as passed on files of ${soul} unseen`);
    const commits = branches.flatMap((branch) => branch.commits.filter((commit) => commit.soul === soul));
    ok(commits.length <= 1, `${soul} has two commits`);
    const [commit] = commits;
    for (const owed of commit?.owed ?? []) {
      const says = (overrides: Override[]) => overrides.map(describeOverride).some((text) => owed.test(text));
      ok(says(commit.overrides) && (!task.commit || says(task.overrides)), `the overrides of ${soul} lack ${owed}`);
    }
    // A rewind may have had its effect, and not yet told of it.
    if (task.work || (!commit && run.deliveries.some(({ id, rewind }) => id === task.delivery && rewind))) continue;
    // The pull request was merged while its tasks were off the branch, for a conflict.
    if (!commit && task.commit && world.branchOf(task.delivery).pr?.state === 'merged') continue;
    ok(
      originalOf(task.commit ?? '') === originalOf(commit?.id ?? ''),
      `${soul} names the commit ${task.commit}, and the branch has ${commit?.id}`,
    );
    ok(task.phase !== 'done' || commit || task.marked_done, `${soul} is done with no commit`);
    for (const edit of world.edits.filter((candidate) => authorOf(candidate) === soul)) {
      const isKept = commit?.tree.includes(edit) || world.saved.has(edit);
      ok(isKept, `${edit} was let go of, neither committed nor saved`);
    }
  }
}

function isBehindOthers({ step }: Work): boolean {
  return step.kind === 'queue' || step.kind === 'wait';
}

export function checkNotStuck(run: Run, intents: readonly Intent[], isFast: boolean): void {
  if (run.mode === 'finished') {
    const asked = [run.question, ...run.deliveries.flatMap(({ question, feedback }) => [question, feedback])];
    ok(!asked.some(Boolean), 'the run is finished, and has a question');
    ok(!run.job && !run.tasks.some(({ work }) => work), 'the run is finished, and has work under way');
    ok(run.errand?.status !== 'under_way', 'the run is finished, and its errand is not');
  }
  if (run.mode === 'stopped')
    ok(
      intents.every(({ kind }) => ['halt', 'discard', 'commit', 'replay'].includes(kind)),
      'it goes on after stop',
    );
  // What the person has said no to is being put back.
  if (run.mode !== 'running' || run.git_changes.some((change) => change.is_declined)) return;
  const questions = openQuestions(run);
  ok(intents.length + questions.length > 0 || isPolling(run), 'the run has nothing to do and nothing to ask');
  const asksToStart = questions.some(({ kind }) => kind === 'start' || kind === 'changed');
  for (const { key, delivery, work } of run.tasks.filter(isActive)) {
    const isMoving = intents.some((intent) => intent.key === key);
    const isInLine =
      isBehindOthers(work) &&
      run.tasks.some((other) => other.delivery === delivery && other.work && !isBehindOthers(other.work));
    // The place ledger judges those that wait for a place, or for a task that has none to start in.
    const isCrowded = work.place || (isBehindOthers(work) && isFast && intents.length > 0);
    ok(
      work.question || asksToStart || isMoving || isInLine || isCrowded,
      `the step ${work.step.kind} waits, and nothing says why`,
    );
  }
  ok(!run.job || run.job.question || asksToStart || intents.length > 0, 'a job waits, and nothing says why');
  ok(
    !run.job || !run.tasks.some(({ work, delivery }) => work && delivery === run.job.delivery),
    'a job and a task are under way on one branch',
  );
  const blocked = blockers(run);
  for (const task of run.tasks.filter(isOpen)) {
    const { key, address, work, delivery } = task;
    if ((run.only ?? key) !== key || (run.only_pr ?? delivery) !== delivery) continue;
    const isAsked = questions.some((question) => !question.task || question.task.key === key);
    // A run that only watches does the fixes of its pull requests. The rest waits for `klique run`.
    const isOfWatch = task.extra?.kind === 'fix' && run.deliveries.some(({ id, pr }) => pr && id === delivery);
    if (run.errand?.back_to && !isOfWatch && isPolling(run)) continue;
    ok(
      isAsked || work || blocked.has(key) || lackOf(run, task) || intents.some((intent) => (intent.key ?? key) === key),
      `task ${address} is stuck`,
    );
  }
}
