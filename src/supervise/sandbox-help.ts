import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ASK_BACK_FILE, INBOX } from '../agents/inbox.ts';
import { orElse } from '../errors.ts';
import { readStored, writeAtomic } from '../system/files.ts';
import { restoreInjected } from '../system/injected-files.ts';
import { syncLogin } from '../system/sandbox/logins.ts';
import type { StateFolder } from '../system/sandbox/sandbox.ts';

// What the engine does for a CLI that cannot do it from inside the sandbox. `folder` is the attempt's.

const HELP_FILE = 'sandbox-help.json';
const helpSchema = z.object({ lentIn: z.string().nullable(), logins: z.array(z.string()) });

/** `lentIn` is the worktree, if it holds files of klique's. */
export function recordHelp(folder: string, lentIn: string | null, state: readonly StateFolder[]): void {
  const logins = state.flatMap(({ path, logins = [] }) => logins.map((name) => join(path, name)));
  if (lentIn || logins.length > 0) writeFileSync(join(folder, HELP_FILE), JSON.stringify({ lentIn, logins }));
}

export function giveHelp(folder: string): void {
  const help = readStored(join(folder, HELP_FILE), helpSchema);
  // The copy keeps its tokens, so what fails now, as on a full disk, is tried again at the next look or launch.
  for (const login of help?.logins ?? []) orElse(() => syncLogin(login), null);
  const request = join(folder, INBOX, ASK_BACK_FILE);
  if (!help?.lentIn || !existsSync(request)) return;
  restoreInjected(help.lentIn);
  // Only once, since the worktree may later hold another attempt's files.
  writeAtomic(join(folder, HELP_FILE), JSON.stringify({ ...help, lentIn: null }));
}
