import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { dropFile, readIfPresent } from '../shell/files.ts';
import { scratchFolderOf } from './private-index.ts';

const setupSchema = z.object({
  /** The worktree's trees before and after set-up. */
  before: z.string(),
  after: z.string(),
  /** The nested repositories and the dirty submodules that it left. */
  nested: z.array(z.string()),
  dirty: z.array(z.string()),
  /** Folders that it made and left empty. No tree can hold them. */
  empty: z.array(z.string()).default([]),
});

/** What set-up did to a worktree. It is written last, so a worktree without one has yet to be set up. */
export type SetupMark = z.infer<typeof setupSchema>;

export function readSetup(worktree: string): SetupMark | null {
  const text = readIfPresent(join(scratchFolderOf(worktree), 'setup.json'));
  return text ? setupSchema.parse(JSON.parse(text)) : null;
}

export function writeSetup(worktree: string, setup: SetupMark): void {
  dropFile(join(scratchFolderOf(worktree), 'setup.json'), JSON.stringify(setup));
  rmSync(outdatedPath(worktree), { force: true });
}

/** Work from elsewhere has come into the worktree, and may need more than set-up installed. */
export function outdateSetup(worktree: string): void {
  if (existsSync(worktree)) writeFileSync(outdatedPath(worktree), '');
}

export function isSetupOutdated(worktree: string): boolean {
  return existsSync(outdatedPath(worktree));
}

function outdatedPath(worktree: string): string {
  return join(scratchFolderOf(worktree), 'setup-outdated');
}
