#!/usr/bin/env node
import { hasCode } from '../errors.ts';

// When its reader has gone, as `head` does, it ends as a shell's own commands do: silently, and not with 0.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 141 : 1));

// The screen and the agents' hook have to start fast, so they skip the command-line parser.
const [command] = process.argv.slice(2);
if (command === undefined) {
  await (await import('../tui/main.ts')).openTui({});
} else {
  const { reportingFailure } = await import('../failure.ts');
  await reportingFailure(async () =>
    command === 'hook' ? (await import('./commands/hook.ts')).hook() : (await import('./program.ts')).runCommandLine(),
  );
}
