import type { Box } from '../checklist/boxes.ts';
import type { Line } from '../markdown/lines.ts';
import type { TaskHead } from '../model.ts';
import { stageHeadOf } from './stages.ts';

export const BOXES_TICKED = 'the boxes for its work are ticked';

const DONE_STATUS =
  /^(?:[✅✓✔]\uFE0F? ?|\[x\] ?|[*`]){0,3}(?:done|completed?|已完成|完了|완료)[*`.]{0,3}(?: ?[✅✓✔]\uFE0F?)?(?: ?\([\d -]{1,30}\))?$/i;
const VOID = /^\W*(?:n\/a\b|not applicable\b|(?:none|nothing)(?: needed| required)?(?:\W*$| [—–(-]))/i;

/** Whether the box only fills a place in a template, as "N/A" does. Its tick shows no work. */
export function isVoid({ title }: Box): boolean {
  return VOID.test(title);
}

/** Whether the boxes show that their task is done. */
export function areTicked(boxes: readonly Box[]): boolean {
  return boxes.every(({ ticked }) => ticked) && !boxes.every(isVoid);
}

/** Takes a task as done that is not marked so itself, and keeps the reason for the person to see. */
export function inferDone(task: TaskHead, because: string): void {
  if (!task.done) Object.assign(task, { done: true, doneBecause: because });
}

/** Whether a "Status" line says that the task is done. That of one numbered part does not speak for the others. */
export function statusSaysDone(lines: readonly Line[]): boolean {
  const statuses = lines.filter(isStatus);
  const [first] = statuses;
  if (!first) return false;
  const saysDone = ({ label }: Line) => DONE_STATUS.test(label?.rest ?? '');
  const parts = lines.slice(1).filter(({ heading }) => heading && stageHeadOf(heading.text));
  const own = statuses.filter(({ number }) => number < (parts[0]?.number ?? Infinity));
  return own.length > 0 ? own.some(saysDone) : statuses.length >= parts.length && statuses.every(saysDone);
}

/** Only a bold "Status" counts. A plain "Status: done" is more likely output, or a value to be set. */
function isStatus({ label, text }: Line): boolean {
  return !!label && /^(?:status|状态|狀態)(?: \(.*\))?$/.test(label.name) && /^(?:- )?\*\*/.test(text);
}
