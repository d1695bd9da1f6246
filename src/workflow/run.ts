import { KliqueError } from '../errors.ts';
import { count } from '../text/words.ts';
import type { Change } from './change.ts';
import { commandsOfRun, unapproved } from './commands.ts';
import type { FoundCommit, Reading, RunRequest, RunSeed } from './events.ts';
import { wantedFor } from './next.ts';
import { blockers, deliveryOf, findTask, hasNewChecks, isActive, isOpen, tasksInScope } from './queries.ts';
import { reconcile } from './reconcile.ts';
import { newCommandsQuestion, startQuestion } from './start-question.ts';
import type { Run } from './state.ts';
import { begin, proceed, repeatStep, setStep } from './steps.ts';
import { closingLine, nameOf } from './wording.ts';

export function newRun(seed: RunSeed, { settings }: Reading): Run {
  return {
    ...seed,
    mode: 'finished',
    finishing: [],
    flags: {},
    only: null,
    auto_gate: false,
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
  if (run.mode === 'finished') {
    run.confirmed = false;
    run.only = null;
  } else if (run.mode !== 'running') {
    change.record('run', null, 'Resumed.');
  }
  reconcile(change, request.reading);
  // Before the mode changes, so that a commit that was only waiting does not pass for one that is being made.
  followPlan(change);
  run.mode = 'running';
  run.finishing = [];
  adopt(change, request.found);
  if (request.whole) run.only = null;
  if (request.only !== null) limitTo(run, request.only);
}

/** Keeps the start question true to what would run, and asks again when there is more than was agreed to. */
function confirmCommands(change: Change): void {
  const { run } = change;
  const fresh = unapproved(run, commandsOfRun(run));
  if (!tasksInScope(run).some(isOpen) || (run.confirmed && fresh.length === 0)) {
    run.question = null;
    return;
  }
  const asking = run.confirmed ? newCommandsQuestion(fresh) : startQuestion(run);
  if (run.flags.yes) {
    change.record('run', null, asking.text);
    approveCommands(run);
  } else {
    change.ask(null, asking);
  }
}

export function approveCommands(run: Run): void {
  run.approved.push(...unapproved(run, commandsOfRun(run)));
  run.confirmed = true;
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
  run.finishing = run.tasks.filter(isActive).flatMap((task) => wantedFor(run, task)?.op ?? []);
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
  for (const task of run.tasks.filter(isActive)) {
    task.work.halt = change.newOp();
    // The question after a finished stage holds for later. Any other step starts over, on the work as it was left.
    const isBetweenStages = task.work.step.kind === 'gate' || task.work.question?.kind === 'advance';
    if (!isBetweenStages) repeatStep(change, task, { kind: 'interrupted' });
  }
  change.record('run', null, run.confirmed ? 'Stopped. The work so far is kept.' : 'Not started.');
}

/** After every event: follow the plan, ask about new commands, and begin the next task or finish the run. */
export function moveOn(change: Change): void {
  const { run } = change;
  followPlan(change);
  if (run.mode === 'running' || run.mode === 'paused') confirmCommands(change);
  if (run.mode !== 'running' || run.question || run.tasks.some(isActive)) return;
  const task = tasksInScope(run).find(isOpen);
  if (task) {
    begin(change, task);
  } else {
    run.mode = 'finished';
    change.record('run', null, closingLine(run));
  }
}

/** Holds back a commit that lacks a new check, and takes out what the plan no longer asks for. */
function followPlan(change: Change): void {
  const { run } = change;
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

function adopt(change: Change, found: readonly FoundCommit[]): void {
  for (const { address, commit, overrides, isMerged } of found) {
    const task = Object.assign(findTask(change.run, address), { phase: 'done', commit, overrides });
    if (!isMerged) deliveryOf(change.run, task).tip = commit;
  }
  if (found.length > 0) change.record('note', null, `Found ${count(found.length, 'finished task')} in git.`);
}
