import { createHash } from 'node:crypto';
import { realPathOf } from './trust.ts';

/** Names the folder in which a CLI keeps this worktree's conversations, where the CLI has no such name of its own. */
export function worktreeKey(worktree: string): string {
  return createHash('sha256').update(realPathOf(worktree)).digest('hex').slice(0, 16);
}
