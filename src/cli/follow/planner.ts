import { createInterface } from 'node:readline/promises';
import type { Drafting, QuestionView } from '../../client/views/index.ts';
import { unlessRefused } from '../../errors.ts';
import { client } from '../../startup/local-client.ts';
import { EXIT_INTERRUPTED } from '../ask.ts';
import { dim, plain, print, red } from '../output.ts';
import { renderQuestion } from '../render.ts';
import { Keyboard } from './keyboard.ts';

interface Following {
  tell(styled: string): void;
  mayAsk: boolean;
  /** This command started the planner, so Ctrl-C stops it while it works. */
  isOwner: boolean;
}

/** The planner has ended, or stays behind: at a question that cannot be asked here, or after Ctrl-C. */
type Parting = { kind: 'over' } | { kind: 'left' } | { kind: 'question'; question: QuestionView };

export async function followPlanner(drafting: Drafting, { tell, mayAsk, isOwner }: Following): Promise<Parting> {
  let interrupts = 0;
  const interrupt = () => {
    // The engine clears up without this client too.
    if (++interrupts > 1) process.exit(EXIT_INTERRUPTED);
  };
  process.on('SIGINT', interrupt);
  let keyboard: Keyboard | undefined;
  const showing = <T>(act: () => Promise<T>) => unlessRefused(act, ({ message }) => tell(red(message)));
  try {
    for (let told = 0, isStopping = false; ; ) {
      const { news, state, question, isOver } = await drafting.next();
      for (const line of news.slice(told)) tell(plain(line));
      told = news.length;
      if (isOver) return { kind: 'over' };
      if (isStopping) continue;
      if (interrupts > 0) {
        if (!isOwner || question) return { kind: 'left' };
        isStopping = true;
        tell(dim('Stopping the planner.'));
        await client.stopPlanner(drafting.id);
      } else if (!keyboard) {
        if (question && !mayAsk) return { kind: 'question', question };
        // Until the next look it throws away what was typed before the question.
        if (mayAsk && (question || state === 'dialog')) keyboard = new Keyboard(interrupt);
      } else if (question) {
        print(`\n${renderQuestion(question, [])}${dim(HOW_TO_REPLY)}\x07`);
        const isOpen = async () => (await drafting.next()).question?.id === question.id;
        const typed = await keyboard.handOver(() => readWhile(isOpen, 'Your answer: ', interrupt, true));
        if (typed)
          await showing(() => client.act({ kind: 'answer', plan: question.plan, id: question.id, ...answerOf(typed) }));
      } else if (state === 'dialog') {
        print('\x07Or press Enter to attach here.');
        const isOpen = async () => (await drafting.next()).news.length === told;
        await keyboard.handOver(async () => {
          if ((await readWhile(isOpen, '', interrupt, false)) !== null)
            await showing(() => client.attachPlanner(drafting.id));
        });
      }
    }
  } finally {
    keyboard?.release();
    process.off('SIGINT', interrupt);
  }
}

const HOW_TO_REPLY =
  'Type your answer. "retry" alone leaves it to the planner, "stop" ends it, and Ctrl-C leaves the question open.';

function answerOf(typed: string): { choice: string; text: string | null } {
  return /^(?:retry|stop)$/i.test(typed)
    ? { choice: typed.toLowerCase(), text: null }
    : { choice: 'retry', text: typed };
}

/** Reads what is typed or pasted up to Enter. Gives null after Ctrl-C or Ctrl-D, and when it is no longer wanted. */
async function readWhile(isWanted: () => Promise<boolean>, prompt: string, interrupt: () => void, needsWords: boolean) {
  const input = createInterface({ input: process.stdin, output: process.stdout, prompt });
  const lines: string[] = [];
  let isLeft = false;
  const leave = () => {
    isLeft = true;
    interrupt();
  };
  input.on('SIGINT', leave).on('close', leave);
  input.on('line', (line) => (needsWords && lines.length === 0 && !line.trim() ? input.prompt() : lines.push(line)));
  input.prompt();
  try {
    // Each look takes a moment, in which the rest of a paste arrives.
    for (let seen = 0; !isLeft && (await isWanted()); seen = lines.length) {
      if (seen > 0 && seen === lines.length) return [...lines, input.line].join('\n').trim();
    }
    process.stdout.write('\n');
    return null;
  } finally {
    input.off('close', leave).close();
  }
}
