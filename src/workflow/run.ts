import { KliqueError } from '../errors.ts';
import type { Change } from './change.ts';
import { approve, commandsOfRun, unapproved } from './commands.ts';
import { ancestorsOf, deliveryOf, deliveryWithId, findDelivery, labelOf, tasksOf } from './deliveries.ts';
import { deliver } from './delivering.ts';
import { dueInErrand, dueInPlan } from './due.ts';
import { dropErrand } from './errands.ts';
import type { Reading, RunRequest, RunSeed } from './events.ts';
import { adoptCommits } from './history-edits.ts';
import { wantedFor, wantedJob } from './next.ts';
import { blockers, findTask, hasNewChecks, isActive, isFinalReview, isOpen, tasksInScope } from './queries.ts';
import { holdQuestion } from './questions.ts';
import { reconcile } from './reconcile.ts';
import { newCommandsQuestion, startQuestion } from './start-question.ts';
import type { ActiveTask, Run } from './state.ts';
import { proceed, repeatStep, setStep } from './steps.ts';
import { nameOf } from './wording.ts';

export function newRun(seed: RunSeed, { settings }: Reading): Run {
  return {
    ...seed,
    mode: 'finished',
    finishing: [],
    flags: {},
    remotes: { push: null, pr: null, urls: {} },
    only: null,
    only_pr: null,
    errand: null,
    job: null,
    settings,
    confirmed: false,
    approved: [],
    question: null,
    deliveries: [],
    tasks: [],
    last_op: 0,
    last_entry: 0,
  };
}

/** `klique run`: starts a run, or lets one go on with its flags and these new ones. */
export function resume(change: Change, request: RunRequest): void {
  const { run } = change;
  run.flags = { ...run.flags, ...request.flags };
  run.remotes = request.remotes ?? run.remotes;
  if ((run.errand?.back_to ?? run.mode) === 'finished') {
    Object.assign(run, { confirmed: false, only: null, only_pr: null });
  } else if (run.mode !== 'running') {
    change.record('run', null, 'Resumed.');
  }
  if (run.errand) run.errand.back_to = null;
  reconcile(change, request.reading);
  // Before the mode changes, so that a commit that was only waiting does not pass for one that is being made.
  followPlan(change);
  run.mode = 'running';
  run.finishing = [];
  adopt(change, request);
  if (request.whole || request.pr) Object.assign(run, { only: null, only_pr: null });
  if (request.pr) limitToSection(run, request.pr);
  if (request.only !== null) limitTo(run, request.only);
}

/** Keeps the start question true to what would run, and asks again when there is more than was agreed to. */
function confirmCommands(change: Change): void {
  const { run } = change;
  const fresh = unapproved(run, commandsOfRun(run));
  const isAgreed = run.confirmed || Boolean(run.errand?.back_to);
  if (!hasWorkLeft(run) || (isAgreed && fresh.length === 0)) {
    run.question = null;
    return;
  }
  const asking = isAgreed ? newCommandsQuestion(fresh) : startQuestion(run);
  if (run.flags.yes) {
    change.record('run', null, asking.text);
    approveCommands(run);
  } else {
    change.ask(null, asking);
  }
}

function hasWorkLeft(run: Run): boolean {
  if ((run.job && run.job.kind !== 'record') || dueInErrand(run) || run.tasks.some((task) => task.extra && task.work))
    return true;
  if (run.errand?.back_to) return false;
  const due = dueInPlan(run)?.kind ?? 'record';
  return tasksInScope(run).some(isOpen) || (due !== 'record' && due !== 'keep');
}

export function approveCommands(run: Run): void {
  approve(run, commandsOfRun(run));
  run.confirmed ||= !run.errand?.back_to;
  run.question = null;
}

export function pause(change: Change, why: 'asked' | 'environment_lost'): void {
  const { run } = change;
  if (why === 'environment_lost') {
    if (run.mode === 'stopped' || run.mode === 'finished') return;
    run.mode = 'paused';
    run.finishing = [];
    change.record('run', null, "Paused: the run's environment was lost, as in a reboot. klique run resumes it.");
    return;
  }
  if (run.mode !== 'running') throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  const wanted = [wantedJob(run), ...run.tasks.filter(isActive).map((task) => wantedFor(run, task))];
  run.finishing = wanted.flatMap((one) => one?.op ?? []);
  run.mode = 'paused';
  change.record('run', null, 'Pausing after the current stage.');
}

export function stop(change: Change): void {
  const { run } = change;
  if (run.mode === 'stopped' || run.mode === 'finished') {
    throw new KliqueError(`${run.name} is ${run.mode} already.`, '', 1);
  }
  run.mode = 'stopped';
  run.finishing = [];
  run.question = null;
  run.job = null;
  dropErrand(run);
  // A way of finishing that failed is asked about again.
  for (const delivery of run.deliveries) Object.assign(delivery, { question: null, outcome: null, is_last_out: false });
  for (const task of run.tasks.filter(isActive)) {
    task.work.halt = change.newOp();
    // The question after a finished stage holds for later. Any other step starts over, on the work as it was left.
    const isBetweenStages = task.work.step.kind === 'gate' || task.work.question?.kind === 'advance';
    if (!isBetweenStages) repeatStep(change, task, { kind: 'interrupted' });
  }
  change.record('run', null, run.confirmed ? 'Stopped. The work so far is kept.' : 'Not started.');
}

/** After every event: follow the plan, ask about new commands, and start whatever comes next. */
export function moveOn(change: Change): void {
  const { run } = change;
  followPlan(change);
  const isLive = () => run.mode === 'running' || run.mode === 'paused';
  if (isLive()) confirmCommands(change);
  const isAtWork = run.tasks.some(isActive) || (run.job && !run.job.question);
  if (run.mode === 'running' && !run.question && !isAtWork) {
    deliver(change);
    // What has just been started may need a command that nothing before it did.
    if (isLive()) confirmCommands(change);
  }
  if (isLive()) for (const task of run.tasks.filter(isActive)) followHold(change, task);
}

function followHold(change: Change, task: ActiveTask): void {
  const { work } = task;
  if (work.step.kind !== 'begin') return;
  if (task.hold && !task.done_by_hand && work.amendments.length === 0) change.ask(task, holdQuestion(task));
  else if (work.question?.kind === 'blocked') setStep(change, task, { kind: 'begin' });
}

/** Holds back a commit that lacks a new check, and takes out what the plan no longer asks for. */
function followPlan(change: Change): void {
  const { run } = change;
  const over = run.tasks.findIndex((task) => isFinalReview(task) && !task.work);
  if (over >= 0) run.tasks.splice(over, 1);
  for (const delivery of run.deliveries.filter(({ merged }) => merged)) {
    for (const task of tasksOf(run, delivery).filter((one) => isOpen(one) && !one.work)) {
      task.skipped = true;
      const cure = task.extra ? '' : ' Move it to a later section, then bring it back with klique task reset.';
      change.record('warning', task, `Task ${task.address} is skipped, as ${labelOf(delivery)} is merged.${cure}`);
    }
  }
  for (const task of run.tasks.filter(isActive)) {
    const { work } = task;
    if (work.step.kind === 'commit' && work.standing !== 'overridden' && hasNewChecks(run, task)) proceed(change, task);
    // A done mark on a task that is under way is no reason to throw its work out.
    if (!task.stale || work.step.kind === 'discard') continue;
    // A commit that is being made is allowed to land.
    if (wantedFor(run, task)?.kind !== 'commit') setStep(change, task, { kind: 'discard', why: 'removed' });
  }
}

function limitTo(run: Run, address: string): void {
  const task = findTask(run, address);
  const blocker = blockers(run).get(task.key);
  if (blocker) {
    const cure = `Run that one first, or leave out --task.`;
    throw new KliqueError(`Task ${task.address} is blocked by ${nameOf(blocker)}, which is not done.`, cure);
  }
  if (task.stale) throw new KliqueError(`Task ${task.address} is no longer in the plan.`, '');
  if (task.skipped) {
    throw new KliqueError(`Task ${task.address} was skipped.`, `Bring it back with: klique task reset ${task.address}`);
  }
  const other = run.tasks.find((candidate) => candidate.work && candidate.key !== task.key);
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --task to follow it.');
  run.only = task.key;
}

function limitToSection(run: Run, typed: string): void {
  const delivery = findDelivery(run, typed);
  if (delivery.section === null) throw new KliqueError(`${run.name} has no "## PR N:" sections.`, 'Leave out --pr.');
  const blocker = ancestorsOf(run, delivery).find((other) => tasksOf(run, other).some(isOpen));
  if (blocker) {
    const cure = 'Run that one first. If it is done, set its status in tasks.json to "completed".';
    throw new KliqueError(`${labelOf(delivery)} is blocked by ${blocker.section}, which is not done.`, cure);
  }
  const other = run.tasks.find((task) => task.work && task.delivery !== delivery.id);
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --pr to follow it.');
  run.only_pr = delivery.id;
}

function adopt(change: Change, { found, branches = [] }: RunRequest): void {
  const { run } = change;
  adoptCommits(change, found);
  for (const { address, commit, isMerged } of found)
    if (!isMerged) deliveryOf(run, findTask(run, address)).tip = commit;
  for (const { id, ...branch } of branches) Object.assign(deliveryWithId(run, id), branch, { named: true });
}
