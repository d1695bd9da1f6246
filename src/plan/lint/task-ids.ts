import { mentionedTaskId } from '../layout/headings.ts';
import type { Line } from '../markdown/lines.ts';
import { errorAt, type Group, type Task, type Warning, warningAt } from '../model.ts';

/** A line that was meant as a heading: with no space after the hashes, indented too far, or only bold. */
const ALMOST_HEADING = /^(?:\s{0,12}[#＃]{1,6} ?|(?=\*\*.*\*\*$))/;

/** Signs that a task was doubled or misplaced. */
export function idWarnings(tasks: readonly Task[], groups: readonly Group[], hasAllIds: boolean): Warning[] {
  const warnings: Warning[] = [];
  const known = new Set(tasks.map(({ id }) => keyOf(serialOf(id.replace(/[a-z]$|\+\d+$/i, '')))));
  for (const { id } of tasks) known.add(keyOf(serialOf(id.replace(/\.\d+$/, ''))));
  const hasPrs = groups.some(({ kind }) => kind === 'pr');
  for (const [index, { id, address, title, line, group }] of tasks.entries()) {
    const previous = tasks[index - 1]?.id ?? '';
    const [now, before] = [serialOf(id), serialOf(previous)];
    const isSameSeries = hasAllIds && now && before?.prefix === now.prefix;
    const skips = isSameSeries && now.number > before.number + 1;
    if (title === '') warnings.push(warningAt(line, `Task ${id} has no title.`, `Write it as "Task ${id}: Title".`));
    if (address !== id) {
      const message = `Task id ${id} is repeated; this one is addressed as ${address}.`;
      warnings.push(errorAt(line, message, 'Give each task an id of its own.'));
    } else if (skips && !known.has(keyOf({ ...now, number: now.number - 1 }))) {
      const cure = 'Renumber the tasks. If one is missing, look for an unbalanced code fence above.';
      warnings.push(warningAt(line, `Task ids skip from ${previous} to ${id}.`, cure, hasPrs));
    }
    if (hasPrs && groups[group ?? -1]?.kind !== 'pr') {
      warnings.push(errorAt(line, `Task ${id} is in no PR section.`, 'Move it under a "## PR N: Title" heading.'));
    }
  }
  return warnings;
}

/** Lines that look like the heading of a task that the plan does not have. */
export function lostTaskWarnings(tasks: readonly Task[], lines: readonly Line[]): Warning[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const starts = new Set(tasks.map(({ line }) => line));
  const warnings: Warning[] = [];
  for (const { heading, fenced, text, number } of lines) {
    if (heading && starts.has(number)) continue;
    const marks = fenced || heading || text.length < 5 ? undefined : ALMOST_HEADING.exec(text)?.[0];
    const said = heading?.text ?? (marks === undefined ? null : text.slice(marks.length));
    const id = said && mentionedTaskId(said);
    if (!id || ids.has(id)) continue;
    const cure = `Write it as "### Task ${id}: Title", with two to four # and a colon. If it is no task, reword it.`;
    warnings.push(errorAt(number, 'This heading is not read as a task.', cure));
  }
  return warnings;
}

/** `T012` is number 12 of the series `T`, and `2.3` is number 3 of `2.`. */
function serialOf(id: string): { prefix: string; number: number } | null {
  const match = /^([A-Z]*-?|[\d.]*\.)(\d+)$/.exec(id);
  return match && { prefix: match[1] ?? '', number: Number(match[2]) };
}

function keyOf(serial: ReturnType<typeof serialOf>): string {
  return serial ? `${serial.prefix} ${serial.number}` : '';
}
