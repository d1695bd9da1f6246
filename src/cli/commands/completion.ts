import type { Command } from 'commander';
import { oneLine, printable } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import { SCRIPTS, type Shell, WANTS_FILE } from '../completion/scripts.ts';
import { quotedWithin, splitTyped } from '../completion/shell-words.ts';
import { printAsIs } from '../output.ts';

const MAX_DESCRIPTION_LENGTH = 70;

export function completion(shell: Shell): void {
  printAsIs(SCRIPTS[shell]);
}

/** `line` ends at the cursor. `tail` is the part of it that bash will replace, which starts anew after = or a colon. */
export async function complete(program: Command, shell: Shell, line: string, tail = ''): Promise<void> {
  // Every new shell runs `completion`, which should not wait for all that this loads.
  const { suggest } = await import('../completion/suggest.ts');
  const { before, current, quote } = splitTyped(line);
  const { names, takesFile } = await suggest(program, before.slice(1), current);
  const isOneLine = (name: string) => name !== '' && printable(name) === name && !/[\t\n]/.test(name);
  const usable = names.filter(([name]) => isOneLine(name));
  const fitting = usable.filter(([name]) => name.startsWith(current));
  if (fitting.length === 0 && takesFile) {
    process.exitCode = WANTS_FILE;
  } else if (shell === 'bash') {
    const kept = splitTyped(line.slice(0, line.length - tail.length)).current.length;
    for (const [name] of fitting) printAsIs(quotedWithin(quote, name.slice(kept)));
  } else {
    // zsh and fish have their own ways to match and to quote.
    for (const [name, description] of usable)
      printAsIs(`${name}\t${clip(oneLine(description), MAX_DESCRIPTION_LENGTH)}`);
  }
}
