import { mentionedTaskId } from './headings.ts';
import type { Line } from './lines.ts';
import type { Group, Task, Warning } from './model.ts';

/** Signs that a task was lost, doubled or misplaced. */
export function taskWarnings(tasks: readonly Task[], groups: readonly Group[], lines: readonly Line[]): Warning[] {
  const warnings: Warning[] = [];
  const ids = new Set(tasks.map(({ id }) => id));
  const numbers = new Set(tasks.map(({ id }) => Number.parseInt(id, 10)));
  const hasPrs = groups.some(({ kind }) => kind === 'pr');
  for (const [index, { id, address, title, line, group }] of tasks.entries()) {
    const warn = (message: string) => warnings.push({ line, message });
    const previous = tasks[index - 1]?.id ?? '';
    if (title === '') warn(`Task ${id} has no title.`);
    if (address !== id) warn(`Task id ${id} is repeated; this one is addressed as ${address}.`);
    else if (
      /^\d+$/.test(id) &&
      /^\d+$/.test(previous) &&
      Number(id) > Number(previous) + 1 &&
      !numbers.has(Number(id) - 1)
    ) {
      warn(`Task ids skip from ${previous} to ${id}. If a task is missing, look for an unbalanced code fence.`);
    }
    if (hasPrs && groups[group ?? -1]?.kind !== 'pr') warn(`Task ${id} is in no PR section.`);
  }
  for (const { heading, number } of lines) {
    const id = heading && mentionedTaskId(heading.text);
    if (id && !ids.has(id)) {
      warnings.push({
        line: number,
        message: `This heading is not read as a task. Write it as "### Task ${id}: Title".`,
      });
    }
  }
  return warnings;
}
