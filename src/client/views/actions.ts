import { shortNameOf } from '../../workflow/queries.ts';
import type { PlannerView } from './planners.ts';
import type { PlanView } from './shown-plan.ts';
import type { InstanceView, QuestionView, TaskView } from './views.ts';

// What can be done to a task or an instance. It needs only their views, so a screen can ask for each frame.

/** Why something cannot be done, and what would help. */
export interface Refusal {
  why: string;
  instead?: 'resume' | 'attach' | 'answer';
}

export function taskActions(task: TaskView, plan: PlanView) {
  return {
    /** The question to answer, when there is no agent to talk to about it. */
    answer: !task.agent || isHalted(plan) ? waitingQuestion(task, plan) : null,
    canAttach: task.under_way && (plan.mode === 'running' || task.agent?.working === true),
    launch: whileQueued(plan) ?? launching(task),
    /** Why it cannot be advanced, sent back or killed. Null when it can. */
    move: !task.under_way ? notUnderWay(task) : plan.review ? { why: 'Nothing in a review is moved by hand.' } : null,
  };
}

export type InstanceActions = Record<'attach' | 'send' | 'resume' | 'publish' | 'pause', Refusal | null>;

/** Null stands for an action that can be done. An instance can always be killed. */
export function instanceActions(instance: InstanceView): InstanceActions {
  const busy = instance.busy ? { why: `It is busy: ${instance.busy}.` } : null;
  const dead: Refusal | null = isAlive(instance) ? null : { why: 'Its agent is not running.', instead: 'resume' };
  const atDialog: Refusal = { why: 'The agent shows a dialog, which a prompt could answer.', instead: 'attach' };
  return {
    attach: busy ?? dead,
    send: busy ?? (instance.at_dialog ? atDialog : dead),
    resume: busy ?? (dead ? null : { why: 'It is running already.' }),
    publish: busy,
    pause: busy ?? (instance.status === 'paused' ? { why: 'It is paused already.' } : null),
  };
}

/** The task's own question, else one of its run or its section, such as for the branch's name, that keeps it from starting. */
export function waitingQuestion(task: TaskView, { questions }: PlanView): string | null {
  if (task.question || task.phase !== 'planned' || task.under_way || task.blocked || task.skipped || task.stale)
    return task.question;
  const before = questions.find(
    ({ kind, task: own, delivery }) => !own && (kind === 'start' || kind === 'changed' || delivery === task.delivery),
  );
  return before?.id ?? null;
}

const AGREEING: Partial<Record<QuestionView['kind'], string[]>> = {
  start: ['yes'],
  changed: ['yes'],
  finish: ['pr', 'merge'],
  fix: ['yes', 'modify'],
  alert: ['accept'],
  permission: ['yes', 'always'],
};

/** Whether the choice agrees to what the question lists: commands, a push, other people's words for an agent, or alerts. */
export function mustBeRead({ kind }: QuestionView, choice: string): boolean {
  return AGREEING[kind]?.includes(choice.replace(/\d+$/, '')) ?? false;
}

export function isAlive({ status }: InstanceView): boolean {
  return status !== 'paused' && status !== 'exited';
}

export function isPlanning({ state }: PlannerView): boolean {
  return state === 'working' || state === 'dialog' || state === 'asking';
}

export function isHalted(plan: PlanView | null): boolean {
  return plan?.mode === 'paused' || plan?.mode === 'stopped';
}

/** Nothing of a queued plan starts before its turn. */
export function whileQueued({ mode, queued }: PlanView): Refusal | null {
  return mode === 'queued' ? { why: `The plan is queued${queued ? `, and ${queued.text}` : ''}.` } : null;
}

function launching(task: TaskView): 'start' | 'resume' | 'reset' | Refusal {
  if (task.phase === 'done' || task.stale) return notUnderWay(task);
  if (task.skipped) return 'reset';
  if (task.blocked) return { why: `${shortNameOf(task)} waits for task ${task.blocked_by}.` };
  return task.under_way ? 'resume' : 'start';
}

function notUnderWay(task: TaskView): Refusal {
  const { phase, stale, question } = task;
  if (question) return { why: `${shortNameOf(task)} waits for your approval.`, instead: 'answer' };
  const state = stale ? 'is no longer in the plan' : phase === 'done' ? 'is done' : 'has not been started';
  return { why: `${shortNameOf(task)} ${state}.` };
}
