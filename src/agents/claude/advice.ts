import { join } from 'node:path';
import * as z from 'zod';
import { statsOf } from '../../system/folders.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { Advice } from '../adapter.ts';
import { readCliJson } from '../cli-json.ts';
import { takeOption } from '../flags.ts';

/** Nothing else is taken from the file, which may hold a key. */
const configSchema = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.boolean().optional() })).default({}),
});

const FREE_HAND = ['--permission-mode', 'acceptEdits', '--allowedTools=Bash,Read,WebFetch,WebSearch'];

export const advice: Advice = {
  testedVersion: '2.1.358',
  unattended: [
    {
      flags: ['--permission-mode', 'acceptEdits'],
      allows: 'Edits in the worktree, and the commands that your own settings allow. Any other command waits for you.',
      isBypass: false,
      mayAsk: true,
    },
    {
      flags: ['--permission-mode', 'auto'],
      allows: "Whatever Claude Code's own classifier judges safe. Not every account and model has this mode.",
      isBypass: false,
      mayAsk: true,
    },
    {
      // Unlike the next, this needs no consent, which Claude Code could not save in the sandbox.
      flags: FREE_HAND,
      allows: 'Edits in the worktree, any command, reading any file, and the web.',
      isBypass: true,
    },
    {
      flags: ['--dangerously-skip-permissions'],
      allows: 'Any edit and any command. Claude Code asks once whether you accept that, and refuses it as root.',
      isBypass: true,
    },
  ],

  otherBypasses: [['--permission-mode', 'bypassPermissions']],

  refusal(argv, env) {
    const mayBypass =
      argv.some((word) => /^--(?:allow-)?dangerously-skip-permissions$/.test(word)) ||
      takeOption(argv, '--permission-mode').value === 'bypassPermissions';
    if (!mayBypass || process.getuid?.() !== 0 || env.IS_SANDBOX === '1' || env.CLAUDE_CODE_BUBBLEWRAP) return null;
    return {
      text: 'Claude Code refuses to skip its permissions as root, and exits at once.',
      cure: `Work as another user, or give it these flags instead: ${FREE_HAND.join(' ')}\nIn a container that you can throw away, IS_SANDBOX=1 lifts the refusal.`,
    };
  },

  trustProblem(checkout, env) {
    const folder = env.CLAUDE_CONFIG_DIR || env.HOME;
    // A linked worktree's trust is kept under its main repository, whose path is not known here.
    if (!folder || !statsOf(join(checkout, '.git'))?.isDirectory()) return null;
    const config = readCliJson(join(folder, '.claude.json'), configSchema);
    if (!config || config.projects[checkout]?.hasTrustDialogAccepted) return null;
    return `Run "claude" once in ${shellQuote(checkout)}, and say that you trust the folder.`;
  },
};
