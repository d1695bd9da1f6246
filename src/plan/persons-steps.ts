import { clip, count } from '../text/words.ts';
import type { Box } from './checklist/boxes.ts';
import { firstFrom } from './markdown/lines.ts';
import { type Task, type Warning, warningAt } from './model.ts';

const LEAVE_THEM = 'The boxes for manual verification are for the person. Do not do them, and leave them open.';

/** Gives each of the person's open boxes to the task that it follows, or else to the last that is still to be built. */
export function addPersonsSteps(tasks: readonly Task[], boxes: ReadonlySet<Box>): Warning[] {
  const last = tasks.findLast(({ done }) => !done);
  const left: Box[] = [];
  let previous: Task | undefined;
  for (const box of boxes) {
    const before = tasks[firstFrom(tasks, box.line.number + 1, ({ line }) => line) - 1];
    // The sentence does not depend on the ticks, so that a tick does not change the task's fingerprint.
    if (before && before !== previous && before.text.includes(box.line.raw)) before.text += `\n\n${LEAVE_THEM}`;
    previous = before;
    if (box.ticked) continue;
    const owner = before && !before.done ? before : last;
    if (!owner) left.push(box);
    else if (!owner.toVerify?.push(clip(box.title, 300))) owner.toVerify = [clip(box.title, 300)];
  }
  const [first] = left;
  if (!first || tasks.length === 0) return [];
  const message = `Every task is done. From this line on, the plan leaves ${count(left.length, 'step')} for you to verify.`;
  return [warningAt(first.line.number, message, 'Verify them, and tick their boxes.')];
}
