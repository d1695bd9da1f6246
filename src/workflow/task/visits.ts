import { KliqueError } from '../../errors.ts';
import { type Change, update } from '../change.ts';
import { findTask, isActive, isFinalReview, shortNameOf, visitOf } from '../queries.ts';
import type { ActiveTask, Run, Task } from '../state.ts';
import { setStep, startAgent, verify } from './steps.ts';

/** Attaching to a task that waits at a gate brings its implementer back, so that the person can talk with it. */

export function canVisit(run: Run, task: Task): boolean {
  const { work } = task;
  if (isFinalReview(task) || run.flags.headless) return false;
  return run.mode === 'running' && !run.question && work?.step.kind === 'gate' && work.halt === null;
}

export function beginVisit(change: Change, address: string): void {
  const task = findTask(change.run, address);
  if (!isActive(task) || !task.work.question || !canVisit(change.run, task)) {
    throw new KliqueError(`${shortNameOf(task)} does not wait at a gate.`, '', 1);
  }
  const { question, standing, passed } = task.work;
  // Whichever way the visit ends, what the agent changes in it has to be reviewed.
  update(task.work, { standing: 'open', passed: [] });
  startAgent(change, task, 'implementer', { kind: 'visit', question, phase: task.phase, standing, passed });
  change.record(task, { kind: 'visited' });
}

export function endVisit(change: Change, task: ActiveTask, hasChanged: boolean): void {
  const { work } = task;
  const visit = visitOf(work);
  if (!visit) return;
  if (hasChanged || visit.is_outdated) {
    change.record(task, { kind: 'visit_changed', what: hasChanged ? 'files' : 'text' });
    update(work, { fix_rounds: 0, rechecks: 0 });
    verify(change, task);
    return;
  }
  task.phase = visit.phase;
  setStep(change, task, { kind: 'gate' });
  // The question keeps its id, so an answer that was made ready before the visit still fits.
  const { question, standing, passed } = visit;
  update(work, { question, standing, passed });
  change.record(task, { kind: 'asked', question, title: task.title });
}
