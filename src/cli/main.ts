#!/usr/bin/env node
import { hasCode, KliqueError, messageOf } from '../errors.ts';
import { printable } from '../text/printable.ts';

// When its reader has gone, as `head` does, it ends as a shell's own commands do: silently, and not with 0.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 141 : 1));

try {
  // Agents run the hook on every tool call, so it skips the command-line parser.
  if (process.argv[2] === 'hook') await (await import('./commands/hook.ts')).hook();
  else await (await import('./program.ts')).runCommandLine();
} catch (error) {
  const isExpected = error instanceof KliqueError;
  const hint = isExpected ? '' : '\nRun it again with KLIQUE_DEBUG=1 to see where this happened.';
  console.error(!isExpected && process.env.KLIQUE_DEBUG ? error : printable(`klique: ${messageOf(error)}${hint}`));
  process.exitCode = isExpected ? error.exitCode : 1;
}
