import { bullets, count, shortId } from '../text/words.ts';
import { deferGate, forgetCommit, reopen } from './approvals.ts';
import type { Change } from './change.ts';
import { deliveryOf, tasksOf } from './deliveries.ts';
import type { Result } from './events.ts';
import { concludeFinalReview } from './extra-tasks.ts';
import { closeTask, placeCommits, rebase } from './history-edits.ts';
import { takeJobResult } from './job-results.ts';
import { checksOf, isActive, isFinalReview, isHeld, isOpen } from './queries.ts';
import { baseRedQuestion, errorQuestion } from './questions.ts';
import { outdate, replayed } from './replays.ts';
import { takeSighting } from './sightings.ts';
import type { ActiveTask, CheckResult, Task } from './state.ts';
import { backToPlanned, implement, override, proceed, reject, setStep, verify } from './steps.ts';
import { checkList, DONE_BY_HAND, failures, overridesOf } from './wording.ts';

const MAX_RECHECKS = 3;
/** After these, a commit or a replay has left no commit of the task on its delivery's branch. */
const OFF_THE_BRANCH: Result['kind'][] = ['rebased', 'replayed', 'tree_changed', 'hook_refused'];
const NOTHING_CHANGED =
  'The task lists files to write, but nothing in the worktree changed. Make the change in the worktree. If none is needed, report blocked and say why.';

/** Takes what an op found. The result of an op that is no longer current changes nothing. */
export function takeResult(change: Change, op: number, result: Result): void {
  const { job } = change.run;
  if (job?.op === op) {
    takeJobResult(change, job, result);
    return;
  }
  const task = change.run.tasks.filter(isActive).find(({ work }) => work.step.op === op || work.halt === op);
  if (!task) return;
  if (task.work.halt === op) {
    task.work.halt = null;
    if (result.kind === 'failed') change.record('warning', task, result.message);
    return;
  }
  if (OFF_THE_BRANCH.includes(result.kind) && ['commit', 'replay'].includes(task.work.step.kind))
    task.work.may_have_landed = false;
  switch (result.kind) {
    case 'begun':
      begun(change, task, result);
      break;
    case 'rebased':
      placeCommits(change, result.placements);
      rebase(change, task, result.base);
      break;
    case 'replayed':
      replayed(change, task, result);
      break;
    case 'base_checked':
      baseChecked(change, task, result.checks);
      break;
    case 'agent':
      takeSighting(change, task, result);
      break;
    case 'checked':
      checked(change, task, result);
      break;
    case 'tree_changed':
      treeChanged(change, task, result.by);
      break;
    case 'hook_refused':
      hookRefused(change, task, result);
      break;
    case 'committed':
      committed(change, task, result.commit);
      break;
    case 'discarded':
      discarded(change, task);
      break;
    case 'failed':
      change.ask(task, errorQuestion(task, result.message));
      break;
    case 'halted':
      break;
    default:
      throw new Error(`The step ${task.work.step.kind} cannot end with ${result.kind}.`);
  }
}

function begun(change: Change, task: ActiveTask, result: Result & { kind: 'begun' }): void {
  const { run } = change;
  const { base, placements = [], closed = [] } = result;
  const delivery = deliveryOf(run, task);
  // Beside other tasks, the branch may have gained a commit since.
  if (!task.work.slot || delivery.tip === null) delivery.tip = base;
  if (placements.length > 0) {
    // Another task may be the next one now.
    const { done_by_hand: byHand } = task;
    backToPlanned(task);
    task.done_by_hand = byHand;
    placeCommits(change, placements);
    return;
  }
  for (const other of tasksOf(run, delivery).filter(
    (one) => isOpen(one) && closed.includes(one.key) && (one === task || !one.work),
  )) {
    change.record('note', other, `Task ${other.address} is closed on ${delivery.branch}, so it is not run.`);
    closeTask(other, 'branch');
  }
  // A hold may have been read just before this result.
  if (task.phase === 'done' || isHeld(task)) return;
  task.work.base = base;
  task.work.is_current ||= base === delivery.tip;
  if (endsDeferral(run.tasks, task, delivery.deferred?.until)) delivery.deferred = null;
  if (task.carried) {
    setStep(change, task, { kind: 'replay', on: null });
  } else if (task.done_by_hand) {
    override(change, task, DONE_BY_HAND);
  } else if (isFinalReview(task)) {
    verify(change, task);
  } else if (
    task.extra
      ? task.checks.length > 0
      : delivery.red_at_base === null &&
        run.settings.verify.length > 0 &&
        !followsCommit(run.tasks, task) &&
        !task.work.on
  ) {
    setStep(change, task, { kind: 'base_check' });
  } else {
    implement(change, task, null);
  }
}

/** The task that the person named has come, or never will on this branch. */
function endsDeferral(tasks: readonly Task[], task: Task, until: string | null | undefined): boolean {
  if (!until) return false;
  return (
    until === task.key ||
    !tasks.some((other) => other.key === until && isOpen(other) && other.delivery === task.delivery)
  );
}

function followsCommit(tasks: readonly Task[], task: Task): boolean {
  return tasks.some((other) => other.delivery === task.delivery && other.completed_at !== null);
}

function baseChecked(change: Change, task: ActiveTask, checks: CheckResult[]): void {
  if (task.extra) {
    // A later task may have made an earlier one's check obsolete, so only those that pass now have to go on passing.
    const obsolete = checks.filter(({ passed }) => !passed);
    task.checks = task.checks.filter((command) => !obsolete.some((check) => check.command === command));
    const text = `Task ${task.address}: not among its checks, as they fail before it: ${failures(obsolete)}`;
    if (obsolete.length > 0) change.record('warning', task, text, checkList(obsolete));
    implement(change, task, null);
    return;
  }
  const failed = checks.filter(({ passed, command }) => !passed && change.run.settings.verify.includes(command));
  deliveryOf(change.run, task).red_at_base = failed.map(({ command }) => command);
  if (failed.length > 0) {
    change.ask(task, baseRedQuestion(failed));
    return;
  }
  const passed = checks.filter((check) => check.passed);
  if (passed.length > 0) change.record('checks', task, "The base passes the project's checks.", checkList(passed));
  implement(change, task, null);
}

function checked(
  change: Change,
  task: ActiveTask,
  { snapshot, obstacles, checks: ran }: Result & { kind: 'checked' },
): void {
  const { work } = task;
  // The plan or the config may have changed while they ran. Only those that are still in force count.
  const checks = checksOf(change.run, task).flatMap((check) => {
    const result = ran.find(({ command }) => command === check.command);
    return result ? [{ ...result, ...check }] : [];
  });
  if (work.standing === 'open' && work.snapshot?.tree !== snapshot.tree) work.passed = [];
  Object.assign(work, { snapshot, checks });
  if (isFinalReview(task)) {
    proceed(change, task);
    return;
  }
  const problems = snapshot.file_count === 0 && task.writes_files && !obstacles.length ? [NOTHING_CHANGED] : obstacles;
  if (problems.length > 0) {
    task.last_verify_result = 'failed';
    change.record('setback', task, `Task ${task.address}: ${problems[0]}`, bullets(problems));
    reject(change, task, { kind: 'obstacles', problems });
    return;
  }

  const delivery = deliveryOf(change.run, task);
  const failed = checks.filter(({ passed }) => !passed);
  const isProject = ({ scope }: CheckResult) => scope === 'project';
  if (checks.some(isProject) && !failed.some(isProject)) Object.assign(delivery, { deferred: null, red_at_base: [] });
  const blocking = delivery.deferred ? failed.filter((check) => !isProject(check)) : failed;
  const say = (text: string) =>
    change.record(
      blocking.length > 0 ? 'setback' : 'checks',
      task,
      `Task ${task.address}: ${text}`,
      `On tree ${snapshot.tree}\n${checkList(checks)}`.trim(),
    );
  if (blocking.length > 0) {
    task.last_verify_result = 'failed';
    say(`check failed: ${failures(blocking)}`);
    reject(change, task, { kind: 'checks', failed: blocking });
    return;
  }
  if (failed.length > 0) {
    task.last_verify_result = 'deferred';
    say(`deferred, and still failing: ${failures(failed)}`);
  } else {
    task.last_verify_result = checks.length > 0 ? 'passed' : 'no checks';
    say(checks.length > 0 ? `${count(checks.length, 'check')} passed` : 'no checks');
  }
  proceed(change, task);
}

function treeChanged(change: Change, task: ActiveTask, by: 'hook' | 'person'): void {
  const { work } = task;
  const who = by === 'hook' ? 'A commit hook changed the files' : 'The files changed';
  if (++work.rechecks > MAX_RECHECKS) {
    const cure = `Make whatever changes them stop, or commit them unchecked with: klique task done ${task.address}`;
    change.ask(task, errorQuestion(task, `${who} again each time that they had been checked.\n${cure}`));
    return;
  }
  const when = work.standing === 'open' ? 'after the checks' : 'after review';
  change.record('note', task, `Task ${task.address}: ${who} ${when}, so the checks run again.`);
  verify(change, task);
}

function hookRefused(change: Change, task: ActiveTask, { tail, log }: Result & { kind: 'hook_refused' }): void {
  change.record('setback', task, `Task ${task.address}: a commit hook refused the commit`, `${tail}\nLog: ${log}`);
  if (task.work.standing === 'overridden') {
    change.ask(task, errorQuestion(task, `A commit hook refused the commit, and klique never skips hooks:\n${tail}`));
  } else {
    reject(change, task, { kind: 'hook', tail, log });
  }
}

function committed(change: Change, active: ActiveTask, commit: string): void {
  const task: Task = active;
  const overrides = overridesOf(active);
  const delivery = deliveryOf(change.run, task);
  const { checks, standing, seat, slot, owes_approval: isOwed } = active.work;
  outdate(change, delivery.id, active);
  const unapproved = { ...active, work: active.work };
  const session = seat === 'own' && !slot ? active.work.session : null;
  // An override commits whatever is there, which may not be what was checked.
  const passed = standing === 'overridden' ? [] : checks.filter((check) => check.passed);
  Object.assign(delivery, {
    tip: commit,
    verified: { commit, commands: passed.map(({ command }) => command) },
    session,
  });
  Object.assign(task, {
    phase: 'done',
    commit,
    completed_at: change.at,
    overrides,
    work: null,
  } satisfies Partial<Task>);
  const remark = overrides.length > 0 ? ` (overridden: ${overrides.join('; ')})` : '';
  change.record('commit', task, `Task ${task.address}: committed as ${shortId(commit)}${remark}`);
  if (isOwed) task.approval = deferGate(change, unapproved);
  if (task.comment !== null) reopen(change, task);
  const later = change.run.deliveries.find(
    ({ stacked_on: below, merged, rewind }) => !merged && !rewind && below.includes(delivery.id),
  );
  if (later)
    change.record(
      'warning',
      task,
      `${later.branch} is stacked on this branch and lacks that commit. klique sync restacks it.`,
    );
}

function discarded(change: Change, task: ActiveTask): void {
  const { step } = task.work;
  if (step.kind !== 'discard') return;
  if (isFinalReview(task) && step.why === 'skipped') concludeFinalReview(change, task, null);
  backToPlanned(task);
  forgetCommit(task);
  task.skipped = step.why === 'skipped' && !task.marked_done;
  if (task.marked_done) task.phase = 'done';
  if (step.why === 'reviewed') return;
  const text = {
    skipped: 'skipped',
    reset: 'back to planned',
    removed: 'taken out, as the plan no longer asks for it',
  };
  change.record('stage', task, `Task ${task.address}: ${text[step.why]}`);
}
