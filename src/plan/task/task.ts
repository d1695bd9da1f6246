import { checksOf } from '../checks/checks.ts';
import { publishingCommands, readCommands } from '../checks/shell-blocks.ts';
import type { ShellBudget } from '../checks/shell-budget.ts';
import { unreadCommands } from '../checks/shell-budget.ts';
import type { RawTask } from '../layout/raw-task.ts';
import { MAX_TASK_LINES } from '../limits.ts';
import { itemText } from '../markdown/inline.ts';
import { labelledItems } from '../markdown/labelled.ts';
import type { Line } from '../markdown/lines.ts';
import { blankTask, type ReadOptions, type ReviewKind, type Task, type Warning, warningAt } from '../model.ts';
import { commitMessagesOf } from './commit-message.ts';
import { filesOf } from './files.ts';
import { stepsOf } from './steps.ts';

const ACCEPTANCE_LABEL =
  /^(?:acceptance(?: criteria)?|success criteria|done when|definition of done|验收标准|驗收標準|完了条件)$/;

const REVIEW_CHOICES = new Map<string, ReviewKind[]>([
  ['none', []],
  ['spec', ['spec']],
  ['quality', ['quality']],
  ['combined', ['combined']],
  ['quality spec', ['spec', 'quality']],
]);

/** A task with nothing of its body read yet. */
export function emptyTask(rawTask: RawTask, address: string): Task {
  const { id, title, line, group, done, doneBecause, text, optional, boxes } = rawTask;
  const task = blankTask({ id, address, title, line, group, done, text });
  if (doneBecause) task.doneBecause = doneBecause;
  if (optional) task.optional = true;
  if (boxes[0]?.title === title && /^(?:\[\w{1,12}\] ){0,3}(?:\[P\]|\(P\))/.test(title)) task.parallel = true;
  return task;
}

export function readBody(
  task: Task,
  rawTask: RawTask,
  reader: { options: ReadOptions; budget: ShellBudget; warnings: Warning[] },
): void {
  const { options, budget, warnings } = reader;
  const lines = rawTask.lines.slice(0, MAX_TASK_LINES);
  task.files = filesOf(lines);
  task.acceptance = labelledItems(lines, ACCEPTANCE_LABEL).map(itemText);
  const reviews = readReviews(lines, warnings);
  if (reviews) task.reviews = reviews;
  if (options.shallow) return;
  budget.nextTask();
  const passages = budget.isSpent ? [] : rawTask.passages();
  for (const passage of passages) passage.runs = passage.runs.filter(({ script }) => budget.spendOn(script));
  const commands = readCommands(lines, budget);
  const messages = commitMessagesOf(commands, lines);
  if (messages.length > 1) {
    const message = `Task ${task.id} gives ${messages.length} commit messages; its one commit takes the first.`;
    warnings.push(warningAt(task.line, message, 'Split it into one task a commit.'));
  }
  if (budget.isExceeded || rawTask.lines.length > MAX_TASK_LINES) warnings.push(unreadCommands(task));
  const { checks, leftOut, endsRed } = checksOf(passages, options);
  const red = rawTask.isRed ? checks.map((command) => ({ command, reason: 'expected to fail' })) : [];
  task.steps = stepsOf(passages);
  task.checks = rawTask.isRed ? [] : checks;
  task.leftOut = [...red, ...leftOut];
  task.endsRed = endsRed || rawTask.isRed;
  task.outward = publishingCommands(commands);
  task.commitMessage = messages[0] ?? null;
}

/** What a task's `**Reviews:**` line asks for. Null when it has none that can be read. */
function readReviews(lines: readonly Line[], warnings: Warning[]): ReviewKind[] | null {
  // The label must be bold and at the margin, so that a list item about a shop's reviews is not taken for it.
  const line = lines.find(({ fenced, label, text }) => !fenced && label?.name === 'reviews' && text.startsWith('**'));
  if (!line?.label) return null;
  const words = (line.label.rest.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => word !== 'and');
  const depth = REVIEW_CHOICES.get(words.sort().join(' '));
  if (depth) return [...depth];
  const message = 'This "Reviews" line names no review, so its task gets those of the config.';
  warnings.push(warningAt(line.number, message, 'Write none, spec, quality, combined, or "spec, quality".'));
  return null;
}
