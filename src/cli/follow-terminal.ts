import { answerQuestion, attachTo } from '../api/control.ts';
import type { Follower, Update } from '../api/follower.ts';
import type { Project } from '../api/project.ts';
import type { QuestionView, RunView } from '../api/views.ts';
import { KliqueError } from '../errors.ts';
import { exitCodeOf, printEnding, printNews } from './follow.ts';
import { type Answer, Keyboard } from './keyboard.ts';
import { LiveLine } from './live-line.ts';
import { print, red } from './output.ts';
import { renderQuestion } from './render.ts';

export interface Followed {
  project: Project;
  plan: string;
  follower: Follower;
}

/** Shows live progress and asks the run's questions in place. With `detach` it asks only the start question. */
export async function followOnTerminal({ project, plan, follower }: Followed, detach: boolean): Promise<number> {
  const line = new LiveLine();
  const keyboard = new Keyboard(() => process.emit('SIGINT'));
  process.prependListener('SIGINT', () => line.hide());
  let coming = follower.next();

  /** Updates that come while the person is typing are kept until they have answered. */
  const ask = async (question: QuestionView): Promise<Update[]> => {
    print(`\n${renderQuestion(question)}\n\x07`);
    const withdrawn = new AbortController();
    const asked = keyboard.ask(question, withdrawn.signal).then((answer) => ({ answer }));
    const missed: Update[] = [];
    try {
      for (;;) {
        const first = await Promise.race([asked, coming]);
        if ('answer' in first) {
          if (first.answer) await act(question, first.answer);
          return missed;
        }
        missed.push(first);
        coming = follower.next();
        if (!first.questions.some(({ id }) => id === question.id)) return missed;
      }
    } finally {
      withdrawn.abort();
      await asked;
    }
  };

  const act = async ({ id, kind, task }: QuestionView, answer: Answer) => {
    try {
      if (kind === 'attention') await keyboard.lend(() => attachTo(project, plan, task ?? undefined));
      else (await answerQuestion(project, { plan, id, ...answer })).close();
    } catch (error) {
      if (!(error instanceof KliqueError)) throw error;
      print(red(error.message));
    }
    follower.lookAgain();
  };

  try {
    for (let missed: Update[] = []; ; ) {
      let update = missed.shift();
      if (!update) {
        update = await coming;
        coming = follower.next();
      }
      line.hide();
      printNews(update);
      const { view, questions } = update;
      const code = exitCodeOf(view) ?? (detach && questions[0]?.kind !== 'start' ? 0 : null);
      if (code !== null) {
        printEnding(view);
        return code;
      }
      if (missed.length > 0) continue;
      if (!questions[0]) line.show(progressOf(view));
      else
        missed = (await ask(questions[0])).map((old) =>
          old.questions[0]?.id === questions[0]?.id ? { ...old, questions: [] } : old,
        );
    }
  } finally {
    coming.catch(() => null);
    line.hide();
    keyboard.release();
  }
}

function progressOf({ tasks }: RunView): string {
  const current = tasks.filter(({ stale }) => !stale);
  const done = current.filter(({ phase }) => phase === 'done').length;
  const active = tasks.find(({ activity, blocked }) => activity && !blocked);
  return `${done}/${current.length} done${active ? ` · Task ${active.address}: ${active.activity}` : ''}`;
}
