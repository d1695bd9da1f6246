import { answerQuestion } from '../../client/actions/runs.ts';
import { fileDiffsOf } from '../../client/views/changes.ts';
import { screenOf } from '../../client/views/panes.ts';
import type { Subject } from '../../client/views/subject.ts';
import type { QuestionView } from '../../client/views/views.ts';
import { lastLines } from '../../text/words.ts';
import type { App } from '../app.ts';
import { type Exhibit, QuestionDialog } from '../dialogs/question.ts';
import { wrap } from '../frame.ts';
import { instanceRowId } from '../rows.ts';
import { diffContent } from '../tabs/diff.ts';
import { attach } from './attach.ts';

const SCREEN_LINES = 15;

const lastVisited = new WeakMap<App, string>();

/** Goes round the open questions, and the instances that need the person. */
export function nextQuestion(app: App): void {
  const ids = app.waitingIds;
  const id = ids[(ids.indexOf(lastVisited.get(app) ?? '') + 1) % ids.length] ?? '';
  lastVisited.set(app, id);
  const question = app.view.questions.find((open) => open.id === id);
  if (question) {
    openQuestion(app, question);
    return;
  }
  app.list.setSearch('');
  app.list.select(instanceRowId({ id }));
  app.say(`The agent ${app.list.instance?.detail ?? 'needs you'}. Enter attaches.`);
}

/** What the agent asks is on its screen. Any other question about a task comes with the task's change. */
async function exhibitOf({ kind }: QuestionView, subject: Subject | undefined): Promise<Exhibit> {
  if (subject && kind === 'attention') {
    const screen = lastLines(await screenOf(subject), SCREEN_LINES);
    return (width) => wrap(screen, width);
  }
  const files = subject && (await fileDiffsOf(subject));
  return (width) => (files?.length ? diffContent(files, width).lines : []);
}

export function openQuestion(app: App, question: QuestionView): void {
  const { board } = app;
  const plan = board.pathOf(question.plan);
  board.showPlan(plan);
  const task = app.view.plan?.tasks.find(({ question: id }) => id === question.id);
  if (task) app.list.reveal(task);
  const subject = task && board.taskSubject(task);
  const draft = `question ${question.id}`;
  app.open(
    (controls) =>
      new QuestionDialog({
        ...controls,
        question,
        // The question stands without it, and the tabs say what went wrong.
        exhibit: exhibitOf(question, subject).catch(() => () => []),
        note: app.draft(draft),
        isOpen: () => app.view.questions.some(({ id }) => id === question.id),
        async answer(choice, text) {
          if (question.kind === 'attention' && subject) return app.attempt(() => attach(app, subject));
          await board.act((project) => answerQuestion(project, { plan, id: question.id, choice, text }));
          app.dropDraft(draft);
          sayEffect(app, `Answered ${question.id} with ${choice}`);
        },
      }),
  );
}

export function isHalted({ view }: App): boolean {
  return view.plan?.mode === 'paused' || view.plan?.mode === 'stopped';
}

/** Nothing follows from an answer or a move until the run goes on, so that comes first in a narrow footer. */
export function sayEffect(app: App, effect: string): void {
  app.say(isHalted(app) ? `The run is ${app.view.plan?.mode}; R resumes it. ${effect}.` : `${effect}.`);
}
