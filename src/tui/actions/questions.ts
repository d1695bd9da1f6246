import { resolve } from 'node:path';
import { isHalted, type QuestionView } from '../../client/views/index.ts';
import { lastLines } from '../../text/words.ts';
import type { App } from '../app.ts';
import { type Evidence, QuestionDialog } from '../dialogs/question.ts';
import { wrap } from '../frame.ts';
import { instanceRowId } from '../rows.ts';
import type { Selection } from '../selection.ts';
import { diffContent } from '../tabs/diff.ts';
import { attach } from './attach.ts';

const SCREEN_LINES = 15;

const lastVisited = new WeakMap<App, string>();

/** Goes round the open questions, and the instances that need the person. */
export async function nextQuestion(app: App): Promise<void> {
  const ids = app.waitingIds;
  const id = ids[(ids.indexOf(lastVisited.get(app) ?? '') + 1) % ids.length] ?? '';
  lastVisited.set(app, id);
  const question = app.view.questions.find((open) => open.id === id);
  if (question) return openQuestion(app, question);
  app.list.setSearch('');
  app.list.select(instanceRowId({ id }));
  app.say(`The agent ${app.list.instance?.detail ?? 'needs you'}. Enter attaches.`);
}

/** What the agent asks is on its screen. Any other question about a task comes with the task's change. */
async function loadEvidence({ kind }: QuestionView, selection: Selection | undefined): Promise<Evidence> {
  if (selection && kind === 'attention') {
    const screen = lastLines((await selection.client.screen(selection.ref)).screen ?? '', SCREEN_LINES);
    return (width) => wrap(screen, width);
  }
  const files = await selection?.client.diff(selection.ref);
  return (width) => (files?.length ? diffContent(files, width).lines : []);
}

export function openQuestion(app: App, question: QuestionView): Promise<void> {
  const plan = resolve(app.view.repo, question.plan);
  return app.holdKeys(() => app.refresh(plan).then(() => showQuestion(app, plan, question)));
}

function showQuestion(app: App, plan: string, question: QuestionView): void {
  const task = app.view.plan?.tasks.find(({ question: id }) => id === question.id);
  if (task) app.list.reveal(task);
  const selection = task && app.selection;
  const note = app.draft(`question ${question.id}`);
  app.open(QuestionDialog, {
    question,
    // The question stands without its evidence, and the tabs say what went wrong.
    evidence: loadEvidence(question, selection).catch(() => () => []),
    note,
    isOpen: () => app.view.questions.some(({ id }) => id === question.id),
    async answer(choice, text) {
      if (question.kind === 'attention' && selection) return app.attempt(() => attach(app, selection));
      await app.act({ kind: 'answer', plan, id: question.id, choice, text });
      app.dropDrafts([note]);
      sayEffect(app, `Answered ${question.id} with ${choice}`);
    },
  });
}

/** Nothing follows from an answer or a move until the run goes on, so that comes first in a narrow footer. */
export function sayEffect(app: App, effect: string): void {
  app.say(isHalted(app.view.plan) ? `The run is ${app.view.plan?.mode}; R resumes it. ${effect}.` : `${effect}.`);
}
