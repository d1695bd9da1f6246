import { join } from 'node:path';
import * as z from 'zod';
import { readStored } from '../system/files.ts';
import { scratchFolderOf } from '../system/git/trees/private-index.ts';

/** The record of the tree that a worktree goes back to, whatever is done to its files meanwhile. */
const frozenSchema = z.object({
  base: z.string(),
  tree: z.string(),
  /** Such as "what the checks left behind". Null when the files hold nothing worth saving. */
  what: z.string().nullable(),
  /** A file to make when there was something to undo. */
  flag: z.string().nullable(),
  /** The tree that klique has put in the files meanwhile. It is not worth saving. */
  standIn: z.string().optional(),
  /** Commit hooks may edit and commit. Only the new files that they do not stage are undone. */
  onlyLitter: z.boolean().optional(),
});
export type Frozen = z.infer<typeof frozenSchema>;

export function frozenPathOf(worktree: string): string {
  return join(scratchFolderOf(worktree), 'frozen.json');
}

export function readFrozen(worktree: string): Frozen | null {
  return readStored(frozenPathOf(worktree), frozenSchema);
}
