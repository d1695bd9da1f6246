import type { Box } from '../checklist/boxes.ts';
import { MAX_TASK_LINES } from '../limits.ts';
import { type Line, textOf } from '../markdown/lines.ts';
import { CONDITIONS, passagesOf } from '../task/steps.ts';
import type { TaskHeading } from './headings.ts';
import { findOutline } from './outline.ts';
import type { Layout, RawTask } from './raw-task.ts';

const DONE_STATUS =
  /^(?:[✅✓✔]\uFE0F? ?|\[x\] ?|[*`]){0,3}(?:done|completed?|已完成|完了|완료)[*`.]{0,3}(?: ?[✅✓✔]\uFE0F?)?(?: ?\([\d -]{1,30}\))?$/i;

/** Makes a task of each task heading. */
export function headingLayout(
  lines: readonly Line[],
  headings: ReadonlyMap<Line, TaskHeading>,
  boxes: readonly Box[],
): Layout {
  const { groups, sections, warnings } = findOutline(lines, headings);
  let next = 0;
  let hasSteps = false;
  const rawTasks = sections.map(({ id, title, line, group, done, lines }): RawTask => {
    const work: Box[] = [];
    for (let box = boxes[next]; box && box.line.number <= (lines.at(-1)?.number ?? 0); box = boxes[++next]) {
      if (box.line.number > line) work.push(box);
    }
    const steps = work.length > 0 ? lines.filter(({ step }) => step) : [];
    hasSteps ||= steps.length > 0;
    return {
      id,
      title,
      line,
      group,
      done: done || lines.some(saysDone) || isAllTicked(work, steps),
      optional: false,
      lines,
      passages: () => passagesOf(lines.slice(0, MAX_TASK_LINES)),
      text: textOf(lines),
      boxes: work,
      parts: [{ id, lines }],
      isRed: false,
    };
  });
  // As ralphex writes it: each task is a list of plain boxes, and they are its record of progress.
  const isChecklist =
    !hasSteps &&
    rawTasks.length > 0 &&
    rawTasks.every(({ boxes, done }) => done || boxes.some(isWork)) &&
    rawTasks.some(({ boxes }) => boxes.some(isWork));
  const start = Math.min(groups[0]?.line ?? Infinity, rawTasks[0]?.line ?? Infinity);
  const end = sections.at(-1)?.lines.at(-1)?.number ?? Infinity;
  return { rawTasks, groups, span: [start, end], isChecklist, optionalLeftOut: 0, warnings };
}

function isWork({ subject }: Box): boolean {
  return !CONDITIONS.test(subject);
}

/** Ticked criteria or prerequisites do not prove that the work was done, and nor does a step that has no box. */
function isAllTicked(boxes: readonly Box[], steps: readonly Line[]): boolean {
  if (!boxes.some(isWork) || !boxes.every(({ ticked }) => ticked)) return false;
  const boxed = new Set(boxes.map(({ line }) => line));
  return steps.every((line) => boxed.has(line));
}

/** Only a bold "Status" is the task's own. A plain "Status: done" is more likely output, or a value to be set. */
function saysDone({ label, text }: Line): boolean {
  return (
    label !== null &&
    /^(?:status|状态|狀態)(?: \(.*\))?$/.test(label.name) &&
    /^(?:- )?\*\*/.test(text) &&
    DONE_STATUS.test(label.rest)
  );
}
