import { commandsOfJob, commandsOfStep, unapproved } from './consent/commands.ts';
import { isActive } from './queries.ts';
import { isDialog } from './questions/choices.ts';
import type { ActiveTask, Job, Run, State, Step } from './state.ts';

/** A piece of work that should be under way. Starting one twice is safe. */
export type Intent = TaskIntent | JobIntent;

export interface TaskIntent {
  plan: string;
  key: string;
  op: number;
  kind: Exclude<Step['kind'], 'gate' | 'queue' | 'wait'> | 'halt';
}

export interface JobIntent {
  plan: string;
  key: null;
  op: number;
  kind: Job['kind'];
}

export function next(state: State): Intent[] {
  return Object.entries(state.plans).flatMap(([plan, run]): Intent[] => {
    const job = wantedJob(run);
    const ofTasks = run.tasks.filter(isActive).flatMap((task) => {
      const wanted = wantedFor(run, task);
      return wanted ? [{ plan, key: task.key, ...wanted }] : [];
    });
    return job ? [...ofTasks, { plan, key: null, op: job.op, kind: job.kind }] : ofTasks;
  });
}

export function wantedJob(run: Run): Job | null {
  const { job, mode, finishing } = run;
  if (!job || job.question || run.git_changes.length > 0) return null;
  if (unapproved(run, commandsOfJob(run, job)).length > 0) return null;
  return mode === 'running' || (mode === 'paused' && finishing.includes(job.op)) ? job : null;
}

export function wantedFor(run: Run, task: ActiveTask): Pick<TaskIntent, 'op' | 'kind'> | null {
  const { step, question, halt, standing, place } = task.work;
  if (halt !== null) return { kind: 'halt', op: halt };
  if (step.kind === 'queue' || step.kind === 'gate' || step.kind === 'wait' || place) return null;
  // An agent stays watched under its question, since the person may attach and get it going again.
  if (question && (step.kind !== 'agent' || question.kind === 'error' || question.kind === 'budget')) return null;
  if (unapproved(run, commandsOfStep(run, task)).length > 0) return null;
  // Any other step runs git's hooks or filters.
  if (run.git_changes.length > 0 && step.kind !== 'agent' && step.kind !== 'discard') return null;
  const isByHand =
    step.kind === 'discard' || ((step.kind === 'commit' || step.kind === 'replay') && standing === 'overridden');
  // A dialog is part of the stage that a pause lets finish, and only watching can close its question.
  const isMidStage = !question || isDialog(question);
  const isFinishing = run.mode === 'paused' && isMidStage && run.finishing.includes(step.op);
  return run.mode === 'running' || isByHand || isFinishing ? { kind: step.kind, op: step.op } : null;
}

/** Something is being done for the run, as opposed to waiting for the person. */
export function isBusy(run: Run): boolean {
  if (wantedJob(run) || (run.mode === 'running' && !run.question && run.git_changes.length > 0)) return true;
  return run.tasks.some((task) => isActive(task) && wantedFor(run, task) && (!task.work.question || task.work.halt));
}

export function hasAgentAtWork(run: Run): boolean {
  return run.tasks.filter(isActive).some((task) => {
    const { step, question, halt } = task.work;
    if (step.kind !== 'agent' || step.wait) return false;
    // An agent that has reported, or died, is only watched.
    return halt !== null || (wantedFor(run, task) !== null && (!question || isDialog(question)));
  });
}
