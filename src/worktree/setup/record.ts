import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseWithSchema, readStored, writeDurably } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import type { Git } from '../../system/git/git.ts';
import { pinnedTree, pinTree } from '../../system/git/refs/saved.ts';
import { makeTree, readBlob, writeBlob } from '../../system/git/trees/objects.ts';
import { gitFolderOf, scratchFolderOf } from '../../system/git/trees/private-index.ts';
import { linkOf } from '../../system/git/worktrees/links.ts';

const RECORD = 'setup.json';
const UNFINISHED = 'setup-unfinished';
const OUTDATED = 'setup-outdated';
const PINNED_RECORD = 'klique-setup.json';

const setupSchema = z.object({
  /** The worktree's trees before and after set-up. */
  before: z.string(),
  after: z.string(),
  /** The nested repositories and the dirty submodules that it left. */
  nested: z.array(z.string()),
  dirty: z.array(z.string()),
  /** Folders that it made and left empty. No tree can hold them. */
  empty: z.array(z.string()).default([]),
  /** The person's own files that klique or set-up brought in, with the ids that their contents would have in git. */
  copied: z.array(z.object({ path: z.string(), object: z.string(), isByKlique: z.boolean() })).default([]),
});

/** What set-up did to a worktree. It is written last, and synced: without it, work cannot be told from set-up's files. */
export type SetupRecord = z.infer<typeof setupSchema>;

export function readSetup(worktree: string): SetupRecord | null {
  return readStored(pathOf(worktree, RECORD), setupSchema);
}

/** `isCopy`: it stands in for a record that was lost, and set-up has not run again. */
export function writeSetup(worktree: string, setup: SetupRecord, isCopy = false): void {
  writeDurably(join(scratchFolderOf(worktree), RECORD), JSON.stringify(setup));
  for (const flag of isCopy ? [] : [UNFINISHED, OUTDATED]) rmSync(pathOf(worktree, flag), { force: true });
}

/** From now until the record is written, nobody has worked in the worktree. */
export function beginSetup(worktree: string): void {
  writeFileSync(join(scratchFolderOf(worktree), UNFINISHED), '');
}

/** Whether a file was there before any work began. */
export function isFromSetup(worktree: string, path: string): boolean {
  const file = statsOf(join(worktree, path));
  return file !== null && (file.birthtimeMs || file.mtimeMs) <= (statsOf(pathOf(worktree, RECORD))?.mtimeMs ?? 0);
}

export function isSettingUp(worktree: string): boolean {
  return existsSync(pathOf(worktree, UNFINISHED)) && !hasSetupRecord(worktree);
}

/** This is also true of a damaged record, which still shows that set-up has finished. */
export function hasSetupRecord(worktree: string): boolean {
  return existsSync(pathOf(worktree, RECORD));
}

/** Keeps both trees from `git gc`, beside a copy of the record that outlasts the worktree's git folder. */
export async function pinSetup(git: Git, name: string, setup: SetupRecord): Promise<void> {
  const entries = [
    { mode: '040000', object: setup.before, path: 'before' },
    { mode: '040000', object: setup.after, path: 'after' },
    { mode: '100644', object: await writeBlob(git, JSON.stringify(setup)), path: PINNED_RECORD },
  ];
  await pinTree(git, name, await makeTree(git, entries));
}

export async function pinnedSetup(git: Git, name: string): Promise<SetupRecord | null> {
  const tree = await pinnedTree(git, name);
  return parseWithSchema(tree && (await readBlob(git, `${tree}:${PINNED_RECORD}`)), setupSchema);
}

/** Work from elsewhere has come into the worktree, and may need more than set-up installed. */
export function outdateSetup(worktree: string): void {
  if (existsSync(linkOf(worktree) ?? '')) writeFileSync(join(scratchFolderOf(worktree), OUTDATED), '');
}

export function isSetupOutdated(worktree: string): boolean {
  return existsSync(pathOf(worktree, OUTDATED));
}

function pathOf(worktree: string, name: string): string {
  return join(gitFolderOf(worktree), 'klique', name);
}
