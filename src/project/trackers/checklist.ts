import { withTicks } from '../../plan/checklist/ticks.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { readPlan } from '../../plan/read.ts';
import { editPlan } from './editing/plan-file.ts';
import type { Tracker } from './tracker.ts';

/** A plan whose checkboxes are its record of progress: spec-kit, Kiro, OpenSpec, ralphex, or a list made by hand. */
export const checklist: Tracker = {
  format: CHECKLIST,
  read: ({ text, options }) => readPlan(text, options),
  markStarted: async () => [],
  markDone: async (marking) => editPlan(marking, (text) => withTicks(text, marking.task.boxes ?? [])),
};
