import { questionBefore } from '../client/views/subject.ts';
import { type InstanceView, NO_PLAN_FOUND, type TaskView } from '../client/views/views.ts';
import { attach } from './actions/attach.ts';
import { isHalted, openQuestion } from './actions/questions.ts';
import { move, run } from './actions/tasks.ts';
import type { App } from './app.ts';
import type { List } from './list.ts';

/** What a key would do now, or why it cannot. `hint` puts it in the footer. */
export type Offer = { act(): unknown; hint?: string } | { why: string };

export const NO_PLAN = { why: NO_PLAN_FOUND };
export const NOT_ALIVE = { why: 'Its agent is not running. Press r to resume it.' };

export function enter(app: App): Offer {
  const { list, subject } = app;
  const row = list.selected;
  if (row?.kind === 'group') return fold(list, !row.isOpen, row.isOpen ? 'fold' : 'unfold');
  if (!subject) return { why: 'Nothing is selected. Press n for a new instance.' };
  const attaching = { act: () => attach(app, subject), hint: 'attach' };
  if (subject.kind === 'instance') return onInstance(app, (instance) => (isAlive(instance) ? attaching : NOT_ALIVE));
  // With no agent to attach to, what there is to do is to answer.
  const question = app.view.questions.find(({ id }) => id === (subject.task.question ?? questionBefore(subject)));
  if (question && (!subject.task.agent || isHalted(app))) return { act: () => openQuestion(app, question) };
  const isLive = subject.task.under_way && (app.view.plan?.mode === 'running' || subject.task.agent?.working);
  return isLive ? attaching : launch(app, subject.task);
}

export function fold(list: List, isOpen: boolean, hint?: string): Offer {
  return list.search ? { why: 'Nothing folds during a search. Esc ends it.' } : { act: () => list.fold(isOpen), hint };
}

export function launch(app: App, task: TaskView): Offer {
  if (task.phase === 'done' || task.stale) return notUnderWay(task);
  if (task.skipped) return { act: () => move(app, task, 'reset'), hint: 'plan it again' };
  if (task.blocked) return { why: `Task ${task.address} waits for task ${task.blocked_by}.` };
  return task.under_way
    ? { act: () => run(app, 'as before'), hint: 'resume' }
    : { act: () => run(app, task), hint: 'launch' };
}

export function notUnderWay({ address, phase, stale, question }: TaskView): Offer {
  if (question) return { why: `Task ${address} waits for your approval. Enter opens its question.` };
  return {
    why: `Task ${address} ${stale ? 'is no longer in the plan' : phase === 'done' ? 'is done' : 'has not been started'}.`,
  };
}

export function onTask({ list, view }: App, offer: (task: TaskView) => Offer): Offer {
  return list.task ? offer(list.task) : view.plan ? { why: 'Select a task first.' } : NO_PLAN;
}

export function onInstance({ list }: App, offer: (instance: InstanceView) => Offer): Offer {
  if (!list.instance) return { why: 'This key is for ad-hoc instances. Select one, or press n for a new one.' };
  return list.instance.busy ? { why: `It is busy: ${list.instance.busy}.` } : offer(list.instance);
}

export function whileRunning({ view }: App, act: () => unknown): Offer {
  return view.plan?.mode === 'running' ? { act } : view.plan ? { why: 'The plan is not running.' } : NO_PLAN;
}

export function isAlive({ status }: InstanceView): boolean {
  return status !== 'paused' && status !== 'exited';
}
