import {
  type InstanceActions,
  type InstanceView,
  instanceActions,
  type PlanView,
  type Refusal,
  taskActions,
} from '../client/views/index.ts';
import { attach } from './actions/attach.ts';
import { enterPlanner } from './actions/planners.ts';
import { openQuestion } from './actions/questions.ts';
import { move, run } from './actions/tasks.ts';
import type { App } from './app.ts';
import type { List } from './list.ts';
import { NO_PLAN, type Offer } from './offer.ts';
import type { TaskSelection } from './selection.ts';

const KEYS_INSTEAD = {
  resume: 'Press r to resume it.',
  attach: 'Enter attaches.',
  answer: 'Enter opens its question.',
};

export function enter(app: App): Offer {
  const { list, selection } = app;
  const row = list.selected;
  if (row && 'isOpen' in row) return fold(list, !row.isOpen, row.isOpen ? 'fold' : 'unfold');
  if (list.planner) return enterPlanner(app, list.planner);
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

export function launch(app: App, selection: TaskSelection): Offer {
  const { task, plan } = selection;
  const how = taskActions(task, plan).launch;
  if (how === 'reset') return { act: () => move(app, selection, 'reset'), hint: 'plan it again' };
  if (how === 'resume') return { act: () => run(app, plan, 'as before'), hint: 'resume' };
  return how === 'start' ? { act: () => run(app, plan, task), hint: 'launch' } : refuse(how);
}

/** Offers to move the selected task by hand. */
export function onTask(app: App, act: (app: App, selection: TaskSelection) => unknown, hint?: string): Offer {
  const { selection, list } = app;
  if (selection?.kind !== 'task') return list.plan ? { why: 'Select a task first.' } : NO_PLAN;
  const { task, plan } = selection;
  return unless(taskActions(task, plan).move, { act: () => act(app, selection), hint });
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

/** Offers to steer the plan of the selected row, if its run is in one of these modes. */
export function onRun(app: App, modes: PlanView['mode'][], act: (app: App, plan: PlanView) => unknown): Offer {
  const { plan } = app.list;
  if (!plan) return NO_PLAN;
  return modes.includes(plan.mode) ? { act: () => act(app, plan) } : { why: 'The plan is not running.' };
}

function unless(refusal: Refusal | null, offer: Offer): Offer {
  return refusal ? refuse(refusal) : offer;
}

function refuse({ why, instead }: Refusal): Offer {
  return { why: instead ? `${why} ${KEYS_INSTEAD[instead]}` : why };
}
