import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../system/environment/environment.ts';
import { readIfPresent } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { Advice } from '../adapter.ts';

const configSchema = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.boolean().optional() })).default({}),
});

export const advice: Advice = {
  testedVersion: '2.1.358',
  unattended: [
    {
      flags: ['--permission-mode', 'acceptEdits'],
      allows: 'Edits in the worktree, and the commands that your own settings allow. Any other command waits for you.',
      isBypass: false,
    },
    {
      flags: ['--permission-mode', 'auto'],
      allows: "Whatever Claude Code's own classifier judges safe. Not every account and model has this mode.",
      isBypass: false,
    },
    {
      flags: ['--dangerously-skip-permissions'],
      allows: 'Any edit and any command, anywhere, as you. Claude Code asks once whether you accept that.',
      isBypass: true,
    },
  ],

  trustProblem(checkout, env) {
    // A linked worktree's trust is kept under its main repository, whose path is not known here.
    if (!statsOf(join(checkout, '.git'))?.isDirectory() || isTrusted(checkout, env) !== false) return null;
    return `Run "claude" once in ${shellQuote(checkout)}, and say that you trust the folder.`;
  },
};

/** Null when there is no telling. Nothing else is taken from the file, which may hold a key. */
function isTrusted(checkout: string, env: Environment): boolean | null {
  const folder = env.CLAUDE_CONFIG_DIR || env.HOME;
  if (!folder) return null;
  try {
    const { projects } = configSchema.parse(JSON.parse(readIfPresent(join(folder, '.claude.json')) ?? '{}'));
    return projects[checkout]?.hasTrustDialogAccepted ?? false;
  } catch {
    // It is being written, or has a shape that this version of klique does not know.
    return null;
  }
}
