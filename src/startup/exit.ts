import { hasCode, KliqueError, messageOf } from '../errors.ts';
import { printable } from '../text/printable.ts';

/** Runs a command, and turns its failure into one message and an exit code. */
export async function reportingFailure(command: () => Promise<void>, layOut = (text: string) => text): Promise<void> {
  try {
    await command();
  } catch (error) {
    const isExpected = error instanceof KliqueError;
    const hint = isExpected ? '' : '\nRun it again with KLIQUE_DEBUG=1 to see where this happened.';
    const message = layOut(printable(`klique: ${messageOf(error)}${hint}`));
    console.error(!isExpected && process.env.KLIQUE_DEBUG ? error : message);
    process.exitCode = isExpected ? error.exitCode : 1;
  }
}

/** When the reader of its output has gone, as `head` does, klique ends as a shell's own commands do: silently, and not with 0. */
export function endWithOutput(): void {
  process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 141 : 1));
}
