import { codeSpans, isListItem, itemText } from '../markdown/inline.ts';
import { captionOf, type Line } from '../markdown/lines.ts';
import { errorAt, type ReadOptions, type Task, type Warning } from '../model.ts';
import { checksOf } from './checks.ts';
import type { RunLine } from './run-lines.ts';
import { isShell } from './shell-blocks.ts';
import { ShellBudget } from './shell-budget.ts';

const SECTION = /^(?:validation|verification) commands?(?: ?\(.*\))?$/;
/** There is a limit because each command is copied to every task. */
const MAX_COMMANDS = 50;

/** Gives every task the commands under a `## Validation Commands` heading that is in no task. */
export function addValidation(
  tasks: Task[],
  outside: readonly Line[],
  options: ReadOptions,
  warnings: Warning[],
): void {
  const { runs, line } = validationOf(outside);
  if (runs.length === 0) return;
  const budget = new ShellBudget();
  const read = runs.filter(({ script }) => budget.spendOn(script));
  const all = checksOf([{ number: null, title: '', line, isNamed: false, runs: read, expected: null }], options);
  if (budget.isExceeded || all.checks.length + all.leftOut.length > MAX_COMMANDS) {
    const message = `There are more than ${MAX_COMMANDS} validation commands, and only the first are used.`;
    warnings.push(errorAt(line, message, 'Put them in a script, such as scripts/check.sh.'));
  }
  const checks = all.checks.slice(0, MAX_COMMANDS);
  const leftOut = all.leftOut.slice(0, MAX_COMMANDS);
  for (const task of tasks) {
    const own = new Set([...task.checks, ...task.leftOut.map(({ command }) => command)]);
    const red = task.endsRed
      ? checks.map((command) => ({ command, reason: 'the task is meant to end with failing tests' }))
      : [];
    if (!task.endsRed) {
      task.checks = [...new Set([...task.checks, ...checks])];
      task.leftOut = task.leftOut.filter(({ command }) => !checks.includes(command));
    }
    task.leftOut.push(...[...red, ...leftOut].filter(({ command }) => !own.has(command)));
  }
}

function validationOf(lines: readonly Line[]): { runs: RunLine[]; line: number } {
  const runs: RunLine[] = [];
  let level: number | null = null;
  let first = 0;
  let above = '';
  for (const line of lines) {
    if (line.heading && level !== null && line.heading.level <= level) level = null;
    if (line.heading && SECTION.test(captionOf(line) ?? '')) {
      level = line.heading.level;
      first ||= line.number;
    } else if (level === null || line.text === '') continue;
    else if (line.block) {
      if (isShell(line.block) && !/^expected/i.test(above))
        runs.push({ script: line.block.code.trim(), remark: above, expected: null });
    } else if (!line.fenced) {
      const run = listedRun(line);
      if (run) runs.push(run);
      above = run ? '' : itemText(line.text);
      continue;
    }
    above = '';
  }
  return { runs, line: first };
}

/** Reads a list item such as "- `make test`", "- Lint: `make lint` (fast)" or "- make test". */
function listedRun({ text, label }: Line): RunLine | null {
  const item = itemText(text);
  const [span] = codeSpans(item);
  const isCommand = isListItem(text) && /^[a-z.]/.test(item) && !item.endsWith(':');
  if (!span) return isCommand ? { script: item, remark: '', expected: null } : null;
  const before = item.slice(0, span.start);
  if (!/^(?:run )?$/i.test(before) && !label?.rest.startsWith('`')) return null;
  return { script: span.code, remark: `${before} ${item.slice(span.end)}`, expected: null };
}
