import { type Box, findBoxes } from '../checklist/boxes.ts';
import { checklistOf, isCoded } from '../checklist/dialects.ts';
import { arrange } from '../checklist/items.ts';
import type { Line } from '../markdown/lines.ts';
import type { ReadOptions } from '../model.ts';
import { groupLayout, itemLayout } from './by-checklist.ts';
import { headingLayout } from './by-headings.ts';
import { findTaskHeadings, mentionedTaskId } from './headings.ts';
import type { Layout } from './raw-task.ts';

/** Decides whether the tasks are headings or the items of a checklist. */
export function findLayout(lines: readonly Line[], options: ReadOptions): Layout & { boxes: Box[] } {
  const headings = findTaskHeadings(lines);
  const boxes = findBoxes(lines);
  const checklist =
    headings.size === 0 || boxesAreThePlan(boxes, [...headings.keys()]) ? checklistOf(boxes, lines) : null;
  if (!checklist) return { ...headingLayout(lines, headings, boxes), boxes };
  const arrangement = arrange(checklist, boxes, lines, options);
  if (options.unit === 'group') return { ...groupLayout(arrangement, checklist.hasLargeItems, lines), boxes };
  return { ...itemLayout(arrangement, lines), boxes };
}

/** Whether the boxes are the plan, and the headings only notes on a few of them, or the names of their sections. */
function boxesAreThePlan(boxes: readonly Box[], headings: readonly Line[]): boolean {
  const [first] = headings;
  const withIds = boxes.filter(({ id }) => id !== null);
  if (withIds.filter(({ line }) => line.number < (first?.number ?? 0)).length > 2 * headings.length) return true;
  const isNamed = mentionedTaskId(first?.heading?.text ?? '') !== null;
  return !isNamed && withIds.filter((box) => isCoded(box) || box.id?.includes('.')).length > headings.length;
}
