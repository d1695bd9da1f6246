import { createInterface } from 'node:readline/promises';

const INTERRUPTED = 130;

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** One line from the terminal, which starts as `draft`. Ctrl-C and Ctrl-D end the command. */
export async function askLine(prompt: string, draft = ''): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const leave = () => {
    process.stdout.write('\n');
    process.exit(INTERRUPTED);
  };
  lines.on('SIGINT', leave).on('close', leave);
  const answer = lines.question(prompt);
  lines.write(draft);
  const line = await answer;
  lines.off('close', leave).close();
  return line.trim();
}
