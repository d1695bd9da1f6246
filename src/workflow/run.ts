import { KliqueError } from '../errors.ts';
import { count } from '../text/words.ts';
import type { Change } from './change.ts';
import { commandsOfRun, unapproved } from './commands.ts';
import type { FoundCommit, Reading, RunRequest, RunSeed } from './events.ts';
import { wantedFor } from './next.ts';
import { blockers, deliveryOf, findTask, isActive, isOpen, tasksInScope } from './queries.ts';
import { reconcile } from './reconcile.ts';
import { newCommandsQuestion, startQuestion } from './start-question.ts';
import type { Run } from './state.ts';
import { begin, repeatStep, setStep } from './steps.ts';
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
  run.mode = 'running';
  run.finishing = [];
  reconcile(change, request.reading);
  adopt(change, request.found);
  if (request.only !== null) limitTo(run, request.only);
  confirmCommands(change);
}

/** Keeps the start question true to what would run, and asks again when there is more than was agreed to. */
export function confirmCommands(change: Change): void {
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
  run.question = null;
  for (const task of run.tasks.filter(isActive)) {
    task.work.halt = change.newOp();
    // A gate's question holds for later. Any other step starts over, on the work as it was left.
    if (task.work.step.kind !== 'gate') repeatStep(change, task, { kind: 'interrupted' });
  }
  change.record('run', null, run.confirmed ? 'Stopped. The work so far is kept.' : 'Not started.');
}

/** After every event: take out what the plan no longer asks for, and begin the next task or finish the run. */
export function moveOn(change: Change): void {
  const { run } = change;
  for (const task of run.tasks.filter(isActive).filter(({ stale, marked_done }) => stale || marked_done)) {
    const { step, question } = task.work;
    // A commit that is being made is allowed to land.
    const isLanding = step.kind === 'commit' && !question;
    if (step.kind !== 'discard' && !isLanding) setStep(change, task, { kind: 'discard', why: 'removed' });
  }
  if (run.mode !== 'running' || run.question || run.tasks.some(isActive)) return;
  const task = tasksInScope(run).find(isOpen);
  if (task) {
    begin(change, task);
  } else {
    run.mode = 'finished';
    change.record('run', null, closingLine(run));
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
  for (const { address, commit, overrides } of found) {
    const task = Object.assign(findTask(change.run, address), { phase: 'done', commit, overrides });
    deliveryOf(change.run, task).tip = commit;
  }
  if (found.length > 0) change.record('note', null, `Found ${count(found.length, 'finished task')} on the branch.`);
}
