import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { withTicks } from '../../plan/checklist/ticks.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { readPlan } from '../../plan/read.ts';
import { editTextFile, placeWithin } from './editing/text-file.ts';
import { findMovedPlan } from './moved-plan.ts';
import type { Tracker } from './tracker.ts';

/** A plan whose checkboxes are its record of progress: spec-kit, Kiro, OpenSpec, ralphex, or a list made by hand. */
export const checklist: Tracker = {
  format: CHECKLIST,
  read: ({ text, options }) => readPlan(text, options),
  markStarted: async () => [],

  async markDone({ worktree, name, task }) {
    if (isAbsolute(name)) return [];
    const path = join(worktree, name);
    const found = existsSync(path) ? path : findMovedPlan(path);
    if (found === null) return [];
    const place = placeWithin(worktree, relative(worktree, found));
    editTextFile(join(worktree, place), place, (text) => text && withTicks(text, task.boxes ?? []));
    return [place];
  },
};
