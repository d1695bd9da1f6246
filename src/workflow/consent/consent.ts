import type { Change } from '../change.ts';
import { dueInMaintenance, hasWorkInPlan } from '../delivery/due.ts';
import { isActive, isOpen, tasksInScope } from '../queries.ts';
import { newCommandsQuestion, startQuestion } from '../questions/start.ts';
import type { Run } from '../state.ts';
import { changedQuestion } from './changed.ts';
import { agreeTo, commandsOfRun, unapproved } from './commands.ts';

/** Keeps the start question true to what would run, and asks again when that is no longer what was agreed to. */
export function confirmCommands(change: Change): void {
  const { run } = change;
  const changed = changedQuestion(run);
  if (changed) {
    change.ask(null, changed);
    return;
  }
  if (run.question?.kind === 'changed') change.withdraw(null, 'change_undone');
  // What is about to be put back, such as an address, is nothing to ask about or agree to.
  if (run.git_changes.length > 0) {
    run.question = null;
    return;
  }
  const fresh = unapproved(run, commandsOfRun(run));
  const isAgreed = run.confirmed || Boolean(run.errand?.back_to);
  if (!hasWorkLeft(run) || (isAgreed && fresh.length === 0)) {
    run.question = null;
    return;
  }
  const asking = isAgreed ? newCommandsQuestion(fresh) : startQuestion(run);
  if (run.flags.yes) {
    change.record(null, { kind: 'agreed', asking });
    approveCommands(run);
  } else {
    change.ask(null, asking);
  }
}

function hasWorkLeft(run: Run): boolean {
  if ((run.job && run.job.kind !== 'record') || dueInMaintenance(run) || run.tasks.some(isActive)) return true;
  return !run.errand?.back_to && (tasksInScope(run).some(isOpen) || hasWorkInPlan(run));
}

export function approveCommands(run: Run): void {
  agreeTo(run, commandsOfRun(run));
  run.confirmed ||= !run.errand?.back_to;
  run.question = null;
}
