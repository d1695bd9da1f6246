import {
  type InstanceActions,
  type InstanceView,
  instanceActions,
  NO_PLAN_FOUND,
  type Refusal,
  type TaskView,
  taskActions,
} from '../client/views/index.ts';
import { attach } from './actions/attach.ts';
import { openQuestion } from './actions/questions.ts';
import { move, run } from './actions/tasks.ts';
import type { App } from './app.ts';
import type { List } from './list.ts';
import type { TaskSelection } from './selection.ts';

/** What a key would do now, or why it cannot. `hint` puts it in the footer. */
export type Offer = { act(): unknown; hint?: string } | { why: string };

export const NO_PLAN = { why: NO_PLAN_FOUND };

const KEYS_INSTEAD = {
  resume: 'Press r to resume it.',
  attach: 'Enter attaches.',
  answer: 'Enter opens its question.',
};

export function enter(app: App): Offer {
  const { list, selection } = app;
  const row = list.selected;
  if (row?.kind === 'group') return fold(list, !row.isOpen, row.isOpen ? 'fold' : 'unfold');
  if (!selection) return { why: 'Nothing is selected. Press n for a new instance.' };
  const attaching = { act: () => attach(app, selection), hint: 'attach' };
  if (selection.kind === 'instance') return unless(instanceActions(selection.instance).attach, attaching);
  const { answer, canAttach } = taskActions(selection.task, selection.plan);
  const question = app.view.questions.find(({ id }) => id === answer);
  if (question) return { act: () => openQuestion(app, question) };
  return canAttach ? attaching : launch(app, selection);
}

export function fold(list: List, isOpen: boolean, hint?: string): Offer {
  return list.search ? { why: 'Nothing folds during a search. Esc ends it.' } : { act: () => list.fold(isOpen), hint };
}

export function launch(app: App, { task, plan }: TaskSelection): Offer {
  const how = taskActions(task, plan).launch;
  if (how === 'reset') return { act: () => move(app, task, 'reset'), hint: 'plan it again' };
  if (how === 'resume') return { act: () => run(app, 'as before'), hint: 'resume' };
  return how === 'start' ? { act: () => run(app, task), hint: 'launch' } : refuse(how);
}

/** Offers to move the selected task by hand. */
export function onTask(app: App, act: (app: App, task: TaskView) => unknown, hint?: string): Offer {
  const { selection, view } = app;
  if (selection?.kind !== 'task') return view.plan ? { why: 'Select a task first.' } : NO_PLAN;
  const { task, plan } = selection;
  return unless(taskActions(task, plan).move, { act: () => act(app, task), hint });
}

export function onInstance(
  action: keyof InstanceActions,
  hint: string,
  act: (app: App, instance: InstanceView) => unknown,
) {
  return (app: App): Offer => {
    const { instance } = app.list;
    if (!instance) return { why: 'This key is for ad-hoc instances. Select one, or press n for a new one.' };
    return unless(instanceActions(instance)[action], { act: () => act(app, instance), hint });
  };
}

export function whileRunning({ view }: App, act: () => unknown): Offer {
  return view.plan?.mode === 'running' ? { act } : view.plan ? { why: 'The plan is not running.' } : NO_PLAN;
}

function unless(refusal: Refusal | null, offer: Offer): Offer {
  return refusal ? refuse(refusal) : offer;
}

function refuse({ why, instead }: Refusal): Offer {
  return { why: instead ? `${why} ${KEYS_INSTEAD[instead]}` : why };
}
