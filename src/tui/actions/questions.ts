import { isHalted, type PlanView, type QuestionView } from '../../client/views/index.ts';
import { lastLines } from '../../text/words.ts';
import type { App } from '../app.ts';
import { type Evidence, QuestionDialog } from '../dialogs/question.ts';
import { wrap } from '../frame.ts';
import { plannerRowId, shortPlanName } from '../rows.ts';
import type { Selection } from '../selection.ts';
import { changeRows } from '../tabs/diff.ts';
import { attach } from './attach.ts';

const SCREEN_LINES = 15;

const lastVisited = new WeakMap<App, string>();

/** Goes round the open questions, and the instances and planners that need the person. */
export function nextQuestion(app: App): void {
  const ids = app.waitingIds;
  const id = ids[(ids.indexOf(lastVisited.get(app) ?? '') + 1) % ids.length] ?? '';
  lastVisited.set(app, id);
  const question = app.view.questions.find((open) => open.id === id);
  if (question) openQuestion(app, question);
  else {
    app.list.jumpTo(id);
    app.say(`The agent ${app.list.instance?.detail ?? app.list.planner?.activity ?? 'needs you'}. Enter attaches.`);
  }
}

/** What the agent asks is on its screen. Any other question about a task comes with the task's change. */
async function loadEvidence({ kind }: QuestionView, selection: Selection | undefined): Promise<Evidence> {
  if (selection && (kind === 'attention' || kind === 'permission')) {
    const screen = lastLines((await selection.client.screen(selection.ref)).screen ?? '', SCREEN_LINES);
    return (width) => wrap(screen, width);
  }
  const files = await selection?.client.diff(selection.ref);
  return (width) => changeRows(files ?? [], width);
}

/** Opens the plan's start question at once, if it has one, since the person has just asked for it. Returns whether it did. */
export function openStartQuestion(app: App, plan: Pick<PlanView, 'path'>): boolean {
  const start = app.latest(plan)?.questions.find(({ kind }) => kind === 'start');
  if (!start || app.dialog || app.searchField) return false;
  openQuestion(app, start);
  return true;
}

export function openQuestion(app: App, question: QuestionView): void {
  const { list, view } = app;
  const plan = view.plans.find(({ questions }) => questions.some(({ id }) => id === question.id));
  const task = plan?.tasks.find(({ question: id }) => id === question.id);
  if (plan && task) list.reveal(plan, task);
  else if (plan && (plan !== list.plan || !list.isInPlan)) list.goTo(plan);
  else if (question.planner) list.jumpTo(plannerRowId({ id: question.planner }));
  const selection = task && app.selection;
  const note = app.draft(`question ${question.id}`);
  app.open(QuestionDialog, {
    title: `Question ${question.id}${plan && list.hasSeveralPlans ? ` · ${shortPlanName(plan)}` : ''}`,
    question,
    // The question stands without its evidence, and the tabs say what went wrong.
    evidence: loadEvidence(question, selection).catch(() => () => []),
    note,
    hasAlerts: task !== undefined && task.alerts.length > 0,
    current: () => app.view.questions.find(({ id }) => id === question.id),
    async answer(choice, text) {
      if (question.kind === 'attention' && selection) return app.attempt(() => attach(app, selection));
      await app.act({ kind: 'answer', plan: plan?.path ?? question.plan, id: question.id, choice, text });
      app.dropDrafts([note]);
      sayEffect(app, plan, `Answered ${question.id} with ${choice}`);
    },
  });
}

/** Nothing follows from an answer or a move until the run goes on, so that comes first in a narrow footer. */
export function sayEffect(app: App, before: PlanView | undefined, effect: string): void {
  const plan = before ? app.latest(before) : null;
  app.say(isHalted(plan) ? `The run is ${plan?.mode}; R resumes it. ${effect}.` : `${effect}.`);
}
