import { createInterface } from 'node:readline/promises';
import { choicesOf, mustSpellOut, type QuestionView } from '../../client/views/index.ts';
import { print, yellow } from '../output.ts';

const CTRL_C = 3;

export interface Answer {
  choice: string;
  text: string | null;
}

/** The terminal's input while a run is followed. Keys typed before a question is shown never answer it. */
export class Keyboard {
  private readonly discard = (keys: Buffer) => keys.includes(CTRL_C) && this.onInterrupt();

  constructor(private readonly onInterrupt: () => void) {
    this.mute();
  }

  release(): void {
    process.stdin.off('data', this.discard).setRawMode(false).pause();
  }

  /** Gives the terminal to something else for a while, such as tmux. */
  async handOver<T>(use: () => Promise<T>): Promise<T> {
    this.release();
    try {
      return await use();
    } finally {
      this.mute();
    }
  }

  /** Returns null when the question was withdrawn meanwhile. There is no default: Enter alone approves nothing. */
  ask(question: QuestionView, withdrawn: AbortSignal): Promise<Answer | null> {
    return this.handOver(async () => {
      const lines = createInterface({ input: process.stdin, output: process.stdout });
      lines.on('SIGINT', this.onInterrupt).on('close', this.onInterrupt);
      try {
        return await readAnswer(question, (prompt) => lines.question(prompt, { signal: withdrawn }));
      } catch (error) {
        if (withdrawn.aborted) return null;
        throw error;
      } finally {
        lines.off('close', this.onInterrupt).close();
      }
    });
  }

  private mute(): void {
    process.stdin.setRawMode(true).on('data', this.discard).resume();
  }
}

async function readAnswer(question: QuestionView, read: (prompt: string) => Promise<string>): Promise<Answer> {
  const choices = choicesOf(question);
  for (;;) {
    const [, word = '', rest = ''] =
      /^(\S*)\s*(.*)$/.exec((await read(`${question.choices.join(' / ')} > `)).trim()) ?? [];
    // With words after it, a first letter is more likely the start of a sentence than a choice.
    const isMeant = (name: string) =>
      name === word.toLowerCase() || (word !== '' && !rest && name.startsWith(word.toLowerCase()));
    const [choice, rival] = choices.filter(({ name }) => isMeant(name));
    if (!choice || rival || (rest && !choice.text)) {
      print(yellow(`Type one of: ${question.choices.join(', ')}.`));
      continue;
    }
    if (mustSpellOut(question, choice.name) && word.toLowerCase() !== choice.name) {
      print(yellow(`To ${choice.name}, type the whole word.`));
      continue;
    }
    const ownWords = choice.text === 'required' ? 'Your words: ' : 'Anything to add (or just Enter): ';
    const prompt = choice.name === 'name' ? 'The name: ' : ownWords;
    const text = rest || (choice.text ? (await read(prompt)).trim() : '');
    if (text || choice.text !== 'required') return { choice: choice.name, text: text || null };
  }
}
