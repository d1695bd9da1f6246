import { KliqueError } from '../errors.ts';
import { someOf } from '../text/words.ts';
import type {
  ActiveTask,
  AgentSpec,
  CheckResult,
  Delivery,
  Question,
  Reviewer,
  Role,
  Run,
  Task,
  Work,
} from './state.ts';

export const STAGE_OF_ROLE = {
  implementer: 'implementing',
  verifier: 'verifying',
  'spec-reviewer': 'spec_review',
  reviewer: 'spec_review',
  'quality-reviewer': 'quality_review',
} as const;

export function isActive(task: Task): task is ActiveTask {
  return task.work !== null;
}

/** It still has to be built. */
export function isOpen(task: Task): boolean {
  return task.phase !== 'done' && !task.stale && !task.skipped;
}

/** How the task stood when the person attached at its gate, for as long as that visit lasts. */
export function visitOf({ step }: Work) {
  return step.kind === 'agent' && step.restart?.kind === 'visit' ? step.restart : null;
}

export function tasksInScope(run: Run): Task[] {
  return run.tasks.filter((task) => !task.stale && (run.only === null || task.key === run.only));
}

/** For each waiting task, the one that it waits for: the open task before it, or else the one under way. */
export function blockers(run: Pick<Run, 'tasks'>): Map<string, Task> {
  const blockedBy = new Map<string, Task>();
  let before: Task | undefined = run.tasks.find(isActive);
  for (const task of run.tasks.filter(isOpen)) {
    if (before && !task.work) blockedBy.set(task.key, before);
    before = task;
  }
  return blockedBy;
}

/** Takes an address as people type it: `3`, `T3`, `3@2`. */
export function findTask(run: Run, address: string): Task {
  const wanted = [address, address.replace(/^t(ask)?\s*/i, '')].map((form) => form.toLowerCase());
  for (const form of wanted) {
    const task = run.tasks.find((candidate) => candidate.address.toLowerCase() === form);
    if (task) return task;
  }
  const known = run.tasks.filter((task) => !task.stale).map((task) => task.address);
  throw new KliqueError(`${run.name} has no task ${address}.`, `Its tasks are ${someOf(known, 30)}.`);
}

export function deliveryOf(run: Run, task: Task): Delivery {
  const delivery = run.deliveries.find(({ id }) => id === task.delivery);
  if (!delivery) throw new Error(`Task ${task.key} names the delivery ${task.delivery}, which the run does not have.`);
  return delivery;
}

/** Each delivery is stacked on the one before it. */
export function baseOf(run: Run, delivery: Delivery): Run['base'] {
  const earlier = run.deliveries.slice(0, run.deliveries.indexOf(delivery));
  const parent = earlier.findLast(
    ({ id, tip }) => tip || run.tasks.some((task) => task.delivery === id && isOpen(task)),
  );
  return parent ? { name: parent.branch, commit: parent.tip ?? run.base.commit } : run.base;
}

export function gateMode(run: Run): 'gated' | 'auto' {
  return run.flags.gate ?? (run.flags.yes || run.auto_gate ? 'auto' : run.settings.task_gate_mode);
}

export function fixGateMode(run: Run): 'gated' | 'auto' {
  return run.flags.yes ? 'auto' : run.settings.fix_gate_mode;
}

export function reviewersOf({ settings }: Pick<Run, 'settings'>): Reviewer[] {
  const wanted: [boolean, Reviewer][] = [
    [settings.verify_prompt !== null, 'verifier'],
    [settings.reviews.includes('spec'), 'spec-reviewer'],
    [settings.reviews.includes('combined'), 'reviewer'],
    [settings.reviews.includes('quality'), 'quality-reviewer'],
  ];
  return wanted.filter(([isWanted]) => isWanted).map(([, reviewer]) => reviewer);
}

export function agentOf({ settings }: Pick<Run, 'settings'>, role: Role): AgentSpec {
  return settings.agents[STAGE_OF_ROLE[role]];
}

export type Check = Pick<CheckResult, 'command' | 'scope'>;

export function projectChecks(run: Run): Check[] {
  return [...new Set(run.settings.verify)].map((command) => ({ command, scope: 'project' }));
}

export function checksOf(run: Run, task: Task): Check[] {
  const project = task.ends_red ? [] : projectChecks(run);
  const own = task.checks.filter((command) => !project.some((check) => check.command === command));
  return [...own.map((command): Check => ({ command, scope: 'task' })), ...project];
}

/** A check is in force that the task's last results do not answer for. */
export function hasNewChecks(run: Run, task: ActiveTask): boolean {
  // A deferred failure stops counting as a result once the command is the task's own.
  const answers = ({ command, scope }: Check) =>
    task.work.checks.some((result) => result.command === command && (result.passed || scope === 'project'));
  return !checksOf(run, task).every(answers);
}

export interface OpenQuestion extends Question {
  task: ActiveTask | null;
}

/** A stopped run keeps its questions, and asks them when it is resumed. */
export function openQuestions(run: Run): OpenQuestion[] {
  if (run.mode === 'stopped') return [];
  const ofTasks = run.tasks
    .filter(isActive)
    .flatMap((task) => (task.work.question ? [{ ...task.work.question, task }] : []));
  return run.question ? [{ ...run.question, task: null }, ...ofTasks] : ofTasks;
}

export function advanceDoes({ work }: Task): 'run checks' | 'waive review' | 'commit' | null {
  if (work?.step.kind === 'agent') return work.step.role === 'implementer' ? 'run checks' : 'waive review';
  if (work?.question?.kind === 'task_gate') return 'commit';
  return work?.step.kind === 'gate' && work.feedback?.kind === 'review' ? 'waive review' : null;
}
