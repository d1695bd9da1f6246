import { createInterface } from 'node:readline/promises';
import { KliqueError } from '../errors.ts';

export const EXIT_INTERRUPTED = 130;

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Reads one line from the terminal, which starts as `draft`. Ctrl-C and Ctrl-D end the command. */
export async function askLine(prompt: string, draft = ''): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const leave = () => {
    process.stdout.write('\n');
    process.exit(EXIT_INTERRUPTED);
  };
  lines.on('SIGINT', leave).on('close', leave);
  const answer = lines.question(prompt);
  lines.write(draft);
  const line = await answer;
  lines.off('close', leave).close();
  return line.trim();
}

export async function agrees(question: string, usual: 'y' | 'n' = 'n'): Promise<boolean> {
  return /^y(es)?$/i.test((await askLine(`${question} ${usual === 'y' ? '[Y/n]' : '[y/N]'} `)) || usual);
}

/** Asks about commands that have just been shown, which anyone who can commit to the repository may have put there. */
export async function confirmRepoCommands(): Promise<void> {
  const fact = "This runs commands that the repository's config names.";
  if (!hasTerminal())
    throw new KliqueError(`${fact} There is no terminal to ask on, so nothing was done.`, 'To agree, add --yes.', 1);
  if (!(await agrees(`${fact} Go ahead?`))) throw new KliqueError('Nothing was done.', '', 1);
}
