import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { type Change, update } from '../change.ts';
import { adoptCommits } from '../delivery/branch-edits.ts';
import { ancestorsOf, deliveryOf, deliveryWithId, findDelivery, labelOf, tasksOf } from '../delivery/deliveries.ts';
import { dropMaintenance } from '../delivery/sync-and-fix.ts';
import type { Reading, RunRequest, RunSeed } from '../events.ts';
import { wantedFor, wantedJob } from '../next.ts';
import { blockers, blockersInOrder } from '../parallel/waiting.ts';
import {
  findTask,
  hasFinished,
  isActive,
  isLive,
  isMaintenanceOnly,
  isOpen,
  isRunningOrQueued,
  mayBuild,
  nameOf,
  wholeScope,
} from '../queries.ts';
import { putAside } from '../questions/aside.ts';
import { enqueue, goOn } from '../queue/entry.ts';
import { spent } from '../state/common.ts';
import { blank } from '../state/unions.ts';
import { type Delivery, type Flags, type GitChange, type Run, runSchema } from '../state.ts';
import { stillAwaited } from '../task/missing-work.ts';
import { endIfReview, repeatStep } from '../task/steps.ts';
import { beginWatching, stopWatching } from '../watch/request.ts';
import { followPlan, hasWorkLeft } from './move-on.ts';
import { reconcile } from './reconcile.ts';

/** The person starts, pauses and stops a run. */

export function newRun(seed: RunSeed, { settings }: Reading, gitChanges: GitChange[]): Run {
  return {
    ...blank(runSchema),
    ...seed,
    mode: 'finished',
    is_new: true,
    login: '',
    flags: { earlier_reading: false },
    remotes: { push: null, pr: null, urls: {} },
    limits: {},
    spent: blank(spent),
    budget_from: blank(spent),
    settings,
    git_changes: gitChanges,
  };
}

/** `klique run`: starts a run, or lets one go on with its flags and these new ones. */
export function resume(change: Change, request: RunRequest): void {
  const { run } = change;
  if (run.mode !== 'finished') recordNewFlags(change, request.flags);
  run.flags = { ...run.flags, ...request.flags };
  run.remotes = request.remotes ?? run.remotes;
  run.login = request.login ?? run.login;
  if (request.site) run.site = request.site;
  if (hasFinished(run)) {
    forgetRequest(run);
  } else if (!isRunningOrQueued(run) && !request.queue) {
    change.record(null, { kind: 'resumed' });
  }
  if (run.errand) run.errand.back_to = null;
  const hasJoined = request.queue && enqueue(change, request.queue);
  reconcile(change, request.reading, request.flags.yes || request.flags.program ? 'commands' : null);
  // The plan is followed before the mode changes, so that a waiting commit does not pass for one being made.
  followPlan(change);
  if (run.flags.watch) beginWatching(run);
  else if (request.flags.watch === false) stopWatching(run);
  goOn(run);
  adopt(change, request);
  if (request.whole || request.pr) update(run, wholeScope(run));
  if (request.pr) limitToSections(run, request.pr);
  if (request.only !== null) limitToTask(run, request.only);
  // A plan with nothing left to do leaves the queue at once.
  if (hasJoined && hasWorkLeft(run)) change.record(null, { kind: 'enqueued' });
}

export function pause(change: Change, why: 'asked' | 'environment_lost'): void {
  const { run } = change;
  if (why === 'environment_lost') {
    if (!isLive(run)) return;
    if (run.queue && run.mode !== 'paused') run.queue.is_interrupted = true;
    update(run, { mode: 'paused', finishing: [] });
    change.record(null, { kind: 'environment_lost' });
    return;
  }
  if (!isRunningOrQueued(run)) throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  // An agent that only waits for a limit has no stage to finish.
  const atWork = run.tasks.filter(isActive).filter(({ work: { step } }) => step.kind !== 'agent' || !step.wait);
  const wanted = [wantedJob(run), ...atWork.map((task) => wantedFor(run, task))];
  run.finishing = wanted.flatMap((one) => one?.op ?? []);
  run.mode = 'paused';
  change.record(null, { kind: 'pausing' });
}

export function stop(change: Change): void {
  const { run } = change;
  if (!isLive(run)) throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  change.record(null, {
    kind: 'stopped',
    had_started: (run.confirmed && !run.is_new) || isMaintenanceOnly(run),
    ...(run.review && run.tasks.some(isActive) && { is_review: true }),
  });
  if (run.queue?.status === 'started') run.queue.is_interrupted = false;
  else run.queue = null;
  // Stopping maintenance does not make a finished run one that goes on unasked.
  const hadFinished = run.errand?.back_to === 'finished';
  if (hadFinished) forgetRequest(run);
  const isMidway = run.tasks.some(isActive) || run.deliveries.some(({ replaying }) => replaying);
  run.mode = hadFinished && !isMidway ? 'finished' : 'stopped';
  run.finishing = [];
  run.question = null;
  run.job = null;
  if (run.deliveries.some(({ errand }) => errand === 'sync')) change.record(null, { kind: 'sync_unfinished' });
  dropMaintenance(run);
  for (const delivery of run.deliveries) {
    putAside(delivery);
    // A way of finishing that failed is asked about again.
    update(delivery, { outcome: null, is_last_out: false });
  }
  for (const task of run.tasks.filter(isActive)) {
    task.work.halt = change.newOp();
    // A review has no work to keep, and is to leave no branch.
    if (endIfReview(change, task)) continue;
    // The question after a finished stage holds for later. Any other step starts over, on the work as it was left.
    const isBetweenStages = task.work.step.kind === 'gate' || task.work.question?.kind === 'advance';
    if (!isBetweenStages) repeatStep(change, task, { kind: 'interrupted' });
  }
}

/** A branch, a base and a folder cannot change, so naming them again is no news. */
function recordNewFlags(change: Change, { branch: _, base: __, folder: ___, ...given }: Flags): void {
  const before: Record<string, unknown> = change.run.flags;
  const fresh = Object.entries(given).filter(([name, value]) => value !== undefined && value !== before[name]);
  if (fresh.length > 0) change.record(null, { kind: 'flags_changed', flags: Object.fromEntries(fresh) });
}

/** A yes to the start question, a place in the queue, `--task` and `--pr` hold only until the run finishes. */
function forgetRequest(run: Run): void {
  update(run, { confirmed: false, queue: null, ...wholeScope(run) });
}

function adopt(change: Change, { found, branches = [] }: RunRequest): void {
  const { run } = change;
  adoptCommits(change, found);
  for (const { address, commit, isMerged } of found)
    if (!isMerged) deliveryOf(run, findTask(run, address)).tip = commit;
  for (const { id, ...branch } of branches) update(deliveryWithId(run, id), { ...branch, named: true });
}

/** `--task`. It refuses a task that cannot run yet. */
function limitToTask(run: Run, address: string): void {
  const task = findTask(run, address);
  requireOwnSection(run, deliveryOf(run, task));
  const awaited =
    isActive(task) && task.work.step.kind === 'wait' && stillAwaited(run, task, task.work.step.awaited)[0];
  const before = awaited || blockersInOrder(run).get(task.key);
  if (before) {
    const blocker = awaited || blockers(run).get(task.key);
    const problem = blocker
      ? `is blocked by ${nameOf(blocker)}, which is not done`
      : `cannot run alone before ${nameOf(before)}, since commits land in plan order`;
    throw new KliqueError(`Task ${task.address} ${problem}.`, 'Run that one first, or leave out --task.');
  }
  if (task.stale) throw new KliqueError(`Task ${task.address} is no longer in the plan.`, '');
  if (task.skipped) {
    const cure = `Bring it back with: klique task reset ${task.address} --plan ${shellQuote(run.name)}`;
    throw new KliqueError(`Task ${task.address} was skipped.`, cure);
  }
  const other = run.tasks.find((candidate) => candidate.work && candidate.key !== task.key);
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --task to follow it.');
  run.only = task.key;
}

/** `--pr`, with one section or several. It refuses one that needs another which is neither done nor among them. */
function limitToSections(run: Run, typed: string): void {
  const asked = new Set(typed.split(',').map((one) => findDelivery(run, one.trim())));
  for (const delivery of asked) {
    if (delivery.section === null) throw new KliqueError(`${run.name} has no "## PR N:" sections.`, 'Leave out --pr.');
    requireOwnSection(run, delivery);
    const blocker = ancestorsOf(run, delivery).find((other) => !asked.has(other) && tasksOf(run, other).some(isOpen));
    if (!blocker) continue;
    const cure = 'Run that one first. If it is done, set its status in tasks.json to "completed".';
    throw new KliqueError(`${labelOf(delivery)} is blocked by ${blocker.section}, which is not done.`, cure);
  }
  const ids = [...asked].map(({ id }) => id);
  const other = run.tasks.find((task) => task.work && !ids.includes(task.delivery));
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --pr to follow it.');
  run.only_pr = ids.join(',');
}

function requireOwnSection(run: Run, delivery: Delivery): void {
  if (mayBuild(run, delivery)) return;
  throw new KliqueError(
    `This run has only PR ${run.site?.sections}.`,
    `Name the run of ${labelOf(delivery)}, which klique status shows.`,
  );
}
