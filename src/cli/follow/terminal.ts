import type { Entry, Follower, QuestionView, RunView } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { count } from '../../text/words.ts';
import { dim, print, red } from '../output.ts';
import { printNews, renderQuestion } from '../render.ts';
import { type Ending, gainSoFar, printEnding, printIfReviewed } from './ending.ts';
import { type Answer, Keyboard } from './keyboard.ts';
import { LiveLine } from './live-line.ts';
import { checkText, liveText } from './live-text.ts';

/** Shows live progress and asks the run's questions in place. With `detach` it asks only those that come before any work. */
export async function followOnTerminal(follower: Follower, detach: boolean, ending: Ending): Promise<number> {
  const line = new LiveLine();
  const keyboard = new Keyboard(() => process.emit('SIGINT'));
  process.prependListener('SIGINT', () => line.hide());
  try {
    for (;;) {
      const { view, questions, entries } = follower.read();
      const gain = await gainSoFar(follower.plan, view);
      // A prompt holds back all news, and a deferred gate is open for the whole run.
      const question = questions.find(({ deferred }) => !deferred) ?? (view.busy ? undefined : questions[0]);
      line.hide();
      printNews(entries);
      const code =
        ending(view, questions) ??
        (detach && !['start', 'changed', 'branch', 'fix'].includes(question?.kind ?? '') ? 0 : null);
      if (code !== null) {
        const ofVerdict = await printIfReviewed(follower.plan, view, false);
        if (ofVerdict === null) await printEnding(follower.plan, view);
        return ofVerdict ?? code;
      }
      if (question) {
        print(`\n${renderQuestion(question)}\n${backlog(view, questions.length - 1)}\x07`);
        await ask(follower, keyboard, question);
      } else {
        line.show(liveText(view, gain), () => checkText(view, gain, follower.liveCheck()));
        await follower.changed();
      }
    }
  } finally {
    line.hide();
    keyboard.release();
  }
}

/** The terminal stands still at a prompt, which must not look as if the run did, or as if this were the last. */
function backlog({ busy }: RunView, others: number): string {
  const facts = [
    others > 0 && `After this one: ${count(others, 'more question')}.`,
    busy && 'Other work goes on meanwhile.',
  ];
  const text = facts.filter(Boolean).join(' ');
  return text && `\n${dim(text)}\n`;
}

/** Ends when the question is answered, here or elsewhere. News waits until then, so as not to break into the typing. */
async function ask(follower: Follower, keyboard: Keyboard, question: QuestionView): Promise<void> {
  const withdrawn = new AbortController();
  const asked = keyboard.ask(question, withdrawn.signal);
  const news: Entry[] = [];
  try {
    for (let isOpen = true; isOpen; ) {
      const answer = await Promise.race([asked, follower.changed()]);
      if (answer) return await act(follower, keyboard, question, answer);
      const { questions, entries } = follower.read();
      news.push(...entries);
      isOpen = questions.some(({ id }) => id === question.id);
    }
  } finally {
    withdrawn.abort();
    await asked;
    printNews(news);
  }
}

async function act({ plan }: Follower, keyboard: Keyboard, question: QuestionView, answer: Answer) {
  try {
    if (question.kind === 'attention') {
      const ref = await client.findRef(question.task ?? undefined, plan);
      await client.prepareAttach(ref);
      await keyboard.handOver(() => client.attach(ref));
    } else await client.act({ kind: 'answer', plan, id: question.id, ...answer });
  } catch (error) {
    if (!(error instanceof KliqueError)) throw error;
    print(red(error.message));
  }
}
