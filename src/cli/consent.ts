import { createInterface } from 'node:readline/promises';
import { KliqueError } from '../errors.ts';

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

export async function confirm(fact: string): Promise<void> {
  if (!hasTerminal())
    throw new KliqueError(`${fact} There is no terminal to ask on, so nothing was done.`, 'To agree, add --yes.', 1);
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await lines.question(`${fact} Go ahead? [y/N] `).catch(() => '');
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new KliqueError('Nothing was done.', '', 1);
}
