import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { statsOf } from '../system/folders.ts';
import { OWN_FOLDER } from '../system/sandbox/logins.ts';

/** The agent CLIs know a folder by its path with no links in it. */
export function realPathOf(path: string): string {
  return statsOf(path) ? realpathSync(path) : path;
}

/** Stands for the worktree in a folder's name, where the CLI has no such name of its own. */
export function worktreeKey(worktree: string): string {
  return createHash('sha256').update(realPathOf(worktree)).digest('hex').slice(0, 16);
}

/** Where in a CLI's folder a sandboxed agent keeps this worktree's conversations, so that it sees no other project's. */
export function conversationsFolder(worktree: string): string {
  return `${OWN_FOLDER}/${worktreeKey(worktree)}/`;
}
