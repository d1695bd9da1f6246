import { KliqueError } from '../errors.ts';
import type { Change } from './change.ts';
import { findTask, isActive } from './queries.ts';
import type { ActiveTask, Run, Task } from './state.ts';
import { startAgent, verify, waitFor } from './steps.ts';

/** Attaching to a task that waits at a gate brings its implementer back, so that the person can talk with it. */

export function canVisit(run: Run, { work }: Task): boolean {
  return run.mode === 'running' && !run.question && work?.step.kind === 'gate' && work.halt === null;
}

export function beginVisit(change: Change, address: string): void {
  const task = findTask(change.run, address);
  if (!isActive(task) || !task.work.question || !canVisit(change.run, task)) {
    throw new KliqueError(`Task ${task.address} does not wait at a gate.`, '', 1);
  }
  const {
    question: { kind, text, choices },
    standing,
    passed,
  } = task.work;
  // Whichever way the visit ends, what the agent changes in it has to be reviewed.
  Object.assign(task.work, { standing: 'open', passed: [] });
  startAgent(change, task, 'implementer', {
    kind: 'visit',
    question: { kind, text, choices },
    phase: task.phase,
    standing,
    passed,
  });
  change.record('stage', task, `Task ${task.address}: you attached, so its implementer is back`);
}

export function endVisit(change: Change, task: ActiveTask, hasChanged: boolean): void {
  const { work } = task;
  const visit = work.step.kind === 'agent' ? work.step.restart : null;
  if (visit?.kind !== 'visit') return;
  if (hasChanged) {
    change.record('note', task, `Task ${task.address}: its files changed, so it is checked and reviewed again.`);
    work.fix_rounds = 0;
    verify(change, task);
    return;
  }
  task.phase = visit.phase;
  Object.assign(work, { standing: visit.standing, passed: visit.passed });
  waitFor(change, task, visit.question);
}
