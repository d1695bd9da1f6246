import { KliqueError } from '../../errors.ts';
import { type Change, update } from '../change.ts';
import { adoptCommits } from '../delivery/branch-edits.ts';
import { deliveryOf, deliveryWithId } from '../delivery/deliveries.ts';
import { dropMaintenance } from '../delivery/sync-and-fix.ts';
import type { Reading, RunRequest, RunSeed } from '../events.ts';
import { wantedFor, wantedJob } from '../next.ts';
import { findTask, isActive } from '../queries.ts';
import { blank } from '../schemas.ts';
import { spent } from '../state/common.ts';
import { type GitChange, type Run, runSchema } from '../state.ts';
import { repeatStep } from '../task/steps.ts';
import { followPlan } from './move-on.ts';
import { reconcile } from './reconcile.ts';
import { limitToSection, limitToTask } from './scope.ts';

/** The person starts, pauses and stops a run. */

export function newRun(seed: RunSeed, { settings }: Reading, gitChanges: GitChange[]): Run {
  return {
    ...blank(runSchema),
    ...seed,
    mode: 'finished',
    flags: {},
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
  run.flags = { ...run.flags, ...request.flags };
  run.remotes = request.remotes ?? run.remotes;
  if ((run.errand?.back_to ?? run.mode) === 'finished') {
    forgetRequest(run);
  } else if (run.mode !== 'running') {
    change.record(null, { kind: 'resumed' });
  }
  if (run.errand) run.errand.back_to = null;
  reconcile(change, request.reading, request.flags.yes || request.flags.program ? 'commands' : null);
  // Before the mode changes, so that a commit that was only waiting does not pass for one that is being made.
  followPlan(change);
  run.mode = 'running';
  run.finishing = [];
  adopt(change, request);
  if (request.whole || request.pr) update(run, { only: null, only_pr: null });
  if (request.pr) limitToSection(run, request.pr);
  if (request.only !== null) limitToTask(run, request.only);
}

export function pause(change: Change, why: 'asked' | 'environment_lost'): void {
  const { run } = change;
  if (why === 'environment_lost') {
    if (run.mode === 'stopped' || run.mode === 'finished') return;
    run.mode = 'paused';
    run.finishing = [];
    change.record(null, { kind: 'environment_lost' });
    return;
  }
  if (run.mode !== 'running') throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  // An agent that only waits for a limit has no stage to finish.
  const atWork = run.tasks.filter(isActive).filter(({ work: { step } }) => step.kind !== 'agent' || !step.wait);
  const wanted = [wantedJob(run), ...atWork.map((task) => wantedFor(run, task))];
  run.finishing = wanted.flatMap((one) => one?.op ?? []);
  run.mode = 'paused';
  change.record(null, { kind: 'pausing' });
}

export function stop(change: Change): void {
  const { run } = change;
  if (run.mode === 'stopped' || run.mode === 'finished') {
    throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  }
  change.record(null, { kind: 'stopped', had_started: run.confirmed || Boolean(run.errand?.back_to) });
  // Stopping maintenance does not make a finished run one that goes on unasked.
  const hadFinished = run.errand?.back_to === 'finished';
  if (hadFinished) forgetRequest(run);
  run.mode = hadFinished && !run.tasks.some(isActive) ? 'finished' : 'stopped';
  run.finishing = [];
  run.question = null;
  run.job = null;
  if (run.deliveries.some(({ errand }) => errand === 'sync')) change.record(null, { kind: 'sync_unfinished' });
  dropMaintenance(run);
  // A way of finishing that failed is asked about again.
  for (const delivery of run.deliveries) update(delivery, { question: null, outcome: null, is_last_out: false });
  for (const task of run.tasks.filter(isActive)) {
    task.work.halt = change.newOp();
    // The question after a finished stage holds for later. Any other step starts over, on the work as it was left.
    const isBetweenStages = task.work.step.kind === 'gate' || task.work.question?.kind === 'advance';
    if (!isBetweenStages) repeatStep(change, task, { kind: 'interrupted' });
  }
}

/** A yes to the start question, `--task` and `--pr` hold only until the run finishes. */
function forgetRequest(run: Run): void {
  update(run, { confirmed: false, only: null, only_pr: null });
}

function adopt(change: Change, { found, branches = [] }: RunRequest): void {
  const { run } = change;
  adoptCommits(change, found);
  for (const { address, commit, isMerged } of found)
    if (!isMerged) deliveryOf(run, findTask(run, address)).tip = commit;
  for (const { id, ...branch } of branches) update(deliveryWithId(run, id), { ...branch, named: true });
}
