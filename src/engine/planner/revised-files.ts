import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { readTextFile } from '../../project/trackers/editing/text-file.ts';
import type { Revision } from '../../store/drafts.ts';
import { entriesOf } from '../../system/folders.ts';
import { placeWithin } from '../../system/within.ts';
import { withLf } from '../../text/line-ends.ts';
import type { PlannerContext } from './context.ts';

/** One of the files that make up a plan under revision. */
export interface RevisedFile {
  /** The person's file, by its absolute path. */
  path: string;
  /** The planner's copy, from its worktree's root. */
  copy: string;
  /** Its text when the person asked, with LF line ends. Null when there was no such file. */
  base: string | null;
}

/** Gives the planner the plan as the person has it, committed or not. */
export function putPlanInWorktree(planner: PlannerContext, revision: Revision): void {
  const { repo, path: worktree } = planner.worktree;
  for (const folder of revision.taskFolders) {
    for (const entry of entriesOf(join(worktree, folder))) {
      const name = join(folder, entry.name);
      if (entry.isFile() && !existsSync(join(repo, name))) writeCopy(planner, name, null);
    }
  }
  for (const { copy, base } of filesAtStart(planner, revision)) writeCopy(planner, copy, base);
}

/** The plan's files, its own first, with any that the planner has added to it. */
export function revisedFiles(planner: PlannerContext, revision: Revision): RevisedFile[] {
  const { repo, path: worktree } = planner.worktree;
  const known = filesAtStart(planner, revision);
  const now = unlessRefused(() =>
    loadPlan(join(worktree, revision.copy), { repo: worktree, allowChecks: [], shallow: true }),
  );
  const added = [...(now?.companions.files.keys() ?? [])].filter((name) => !known.some(({ copy }) => copy === name));
  return [...known, ...added.map((copy) => ({ path: join(repo, placeWithin(repo, copy)), copy, base: null }))];
}

/** The text with LF line ends, or null when there is no such file. */
export function readLf(path: string): string | null {
  const file = readTextFile(path, path);
  return file && withLf(file.text);
}

export function writeCopy({ worktree }: PlannerContext, copy: string, text: string | null): void {
  const path = join(worktree.path, placeWithin(worktree.path, copy));
  rmSync(path, { force: true });
  if (text === null) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function filesAtStart({ order: { repo, source } }: PlannerContext, { path, copy, others }: Revision): RevisedFile[] {
  return [
    { path, copy, base: withLf(source?.text ?? '') },
    ...others
      .filter(({ name }) => name !== copy)
      .map(({ name, text }) => ({ path: join(repo, name), copy: name, base: text && withLf(text) })),
  ];
}
