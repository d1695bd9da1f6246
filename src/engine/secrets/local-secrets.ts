import { isEnvFile } from '../../secrets/find.ts';
import { rememberEnvFile } from '../../secrets/mask.ts';
import type { Known } from '../../secrets/scan.ts';
import { entriesOf } from '../../system/folders.ts';
import { ignoredAmong } from '../../worktree/private-files.ts';
import { includedFiles } from '../../worktree/setup/local-files.ts';
import type { Worktree } from '../../worktree/worktree.ts';

/** Each scanned file is searched for each value in turn. */
const MAX_VALUES = 200;

/**
 * The credentials in the person's own .env files: those that klique copies in, and the ignored ones at the checkout's
 * top. The mask knows them from now on.
 */
export async function localSecrets({ checkout, path: worktree }: Worktree): Promise<Known[]> {
  const atTop = entriesOf(checkout.folder).map(({ name }) => name);
  const paths = await Promise.all([ignoredAmong(checkout, atTop.filter(isEnvFile)), includedFiles(checkout)]);
  const known = new Map<string, Known>();
  for (const path of new Set(paths.flat().filter(isEnvFile))) {
    // The person may have changed theirs since it was copied.
    for (const value of [checkout.folder, worktree].flatMap((folder) => rememberEnvFile(folder, path)))
      if (!known.has(value)) known.set(value, { kind: `a secret from ${path}`, value });
  }
  return [...known.values()].slice(0, MAX_VALUES);
}
