import { namesCriteria, namesPersonsChecks } from '../captions.ts';
import { codeSpans, isListItem, itemText } from '../markdown/inline.ts';
import { captionOf, type Line, subjectOf } from '../markdown/lines.ts';
import { errorAt, type ReadOptions, type Task, type Warning } from '../model.ts';
import type { Passage } from '../task/steps.ts';
import { passageOfRuns } from '../task/steps.ts';
import { checksOf } from './checks.ts';
import type { RunLine } from './run-lines.ts';
import { isShell } from './shell-blocks.ts';
import { ShellBudget } from './shell-budget.ts';

const SECTION = /^(?:validation|verification) commands?(?: ?\(.*\))?$/;
/** Criteria also put names and paths in code spans. */
const MAY_BE_COMMAND = /^(?:[a-z.#][\w./-]*\s|[A-Z_]+=|(?:pytest|tsc|make|rspec|mypy|tox)$|\.\/)/;
/** There is a limit because each command is copied to every task. */
const MAX_COMMANDS = 50;
/** A label, such as `**Verification:**`, ranks below every heading. */
const LABEL_LEVEL = 7;

/** Gives every task the commands under a `## Validation Commands` heading that is in no task. */
export function addValidation(
  tasks: Task[],
  outside: readonly Line[],
  options: ReadOptions,
  warnings: Warning[],
): void {
  const isSection = (line: Line) => line.heading !== null && SECTION.test(captionOf(line) ?? '');
  addChecks(tasks, runsUnder(outside, isSection), options, warnings);
}

/** A closing `## Verification` describes the finished work, so its commands go to the last task to be built. */
export function addVerification(
  tasks: Task[],
  closing: readonly Line[],
  options: ReadOptions,
  warnings: Warning[],
): void {
  const last = tasks.findLast(({ done, optional }) => !done && !optional);
  if (last) addChecks([last], criteriaPassageOf(closing), options, warnings);
}

/** The commands that criteria name, as in "- [ ] Tests pass: `npm test`". */
export function criteriaPassageOf(lines: readonly Line[]): Passage {
  const isSection = (line: Line) => {
    const name = subjectOf(line) ?? '';
    return namesCriteria(name) || name === 'testing';
  };
  const passage = runsUnder(lines, isSection, true);
  return { ...passage, runs: passage.runs.filter(({ script }) => MAY_BE_COMMAND.test(script)) };
}

function addChecks(tasks: Task[], { runs, line }: Passage, options: ReadOptions, warnings: Warning[]): void {
  if (runs.length === 0) return;
  const budget = new ShellBudget();
  const read = runs.filter(({ script }) => budget.spendOn(script));
  const all = checksOf([passageOfRuns(read, line)], options);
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

/** `isProse`: the section is for a reader, so a command has to be in code, and the person's part of it is passed over. */
function runsUnder(lines: readonly Line[], isSection: (line: Line) => boolean, isProse = false): Passage {
  const runs: RunLine[] = [];
  let level: number | null = null;
  let first = 0;
  let above = '';
  let isPersons = false;
  for (const line of lines) {
    const subject = line.fenced ? null : subjectOf(line);
    const own = line.heading?.level ?? LABEL_LEVEL;
    if (subject !== null) isPersons = isProse && namesPersonsChecks(subject);
    if (subject !== null && level !== null && own <= level) level = null;
    if (subject !== null && isSection(line)) {
      level ??= own;
      first ||= line.number;
    } else if (level === null || isPersons || line.text === '') continue;
    else if (line.block) {
      if (isShell(line.block) && !/^expected/i.test(above))
        runs.push({ script: line.block.code.trim(), remark: above, expected: null });
    } else if (!line.fenced) {
      const run = isProse && !line.text.includes('`') ? null : listedRun(line);
      if (run) runs.push(run);
      above = run ? '' : itemText(line.text);
      continue;
    }
    above = '';
  }
  return passageOfRuns(runs, first);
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
