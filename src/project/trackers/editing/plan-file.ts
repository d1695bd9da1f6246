import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { placeWithin } from '../../../system/within.ts';
import { findMovedPlan } from '../moved-plan.ts';
import type { Marking } from '../tracker.ts';
import { editTextFile } from './text-file.ts';

/** Where the worktree has the plan, which may have been moved to an archive. Null when it has none. */
export function placeOfPlan({ worktree, name }: Marking): string | null {
  if (isAbsolute(name)) return null;
  const path = join(worktree, name);
  const found = existsSync(path) ? path : findMovedPlan(path);
  return found && placeWithin(worktree, relative(worktree, found));
}

/** Edits the worktree's copy of the plan, and returns its path. It returns none if there is no copy, or `edit` gives null. */
export function editPlan(marking: Marking, edit: (text: string) => string | null): string[] {
  const place = placeOfPlan(marking);
  if (place === null) return [];
  let edited: string | null = null;
  editTextFile(join(marking.worktree, place), place, (text) => {
    edited = text && edit(text);
    return edited;
  });
  return edited === null ? [] : [place];
}
