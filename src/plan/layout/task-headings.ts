import type { Heading, Line } from '../markdown/lines.ts';
import {
  announcesTasks,
  bareTaskHeadingOf,
  codedTaskHeadingOf,
  looseTaskHeadingOf,
  type TaskHeading,
  taskHeadingOf,
} from './headings.ts';

const DEEPEST_TASK_LEVEL = 4;

/** The headings that start tasks. A weaker form counts only in a plan that has none of a stronger one. */
export function findTaskHeadings(lines: readonly Line[]): Map<Line, TaskHeading> {
  const headings = lines.filter(({ heading }) => heading && heading.level <= DEEPEST_TASK_LEVEL);
  const find = (read: (heading: Heading) => TaskHeading | null) => {
    const found = new Map<Line, TaskHeading>();
    for (const line of headings) {
      const task = line.heading && read(line.heading);
      if (task) found.set(line, task);
    }
    return found;
  };
  const named = find(({ text }) => taskHeadingOf(text));
  if (named.size > 0) return named;
  for (const read of [codedTaskHeadingOf, looseTaskHeadingOf]) {
    const found = find(({ text }) => read(text));
    // One such heading, or several about one task, is more likely a note.
    if (new Set(Array.from(found.values(), ({ id }) => id)).size > 1) return found;
  }
  let listLevel: number | null = null;
  return find(({ level, text }) => {
    if (listLevel !== null && level <= listLevel) listLevel = null;
    // Under a top-level "Tasks" title, numbered headings are the sections of a checklist.
    if (level > 1 && announcesTasks(text)) listLevel = level;
    return listLevel === level - 1 ? bareTaskHeadingOf(text) : null;
  });
}
