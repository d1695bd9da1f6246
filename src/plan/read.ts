import { refsOf } from './boxes.ts';
import { checksOf } from './checks.ts';
import { commitMessagesOf } from './commit-message.ts';
import { linkTasks, orderWarnings } from './dependencies.ts';
import type { Draft } from './draft.ts';
import { filesOf } from './files.ts';
import { goalOf } from './goal.ts';
import { openPrTitleOf } from './headings.ts';
import { itemText } from './inline.ts';
import { labelledItems } from './labelled.ts';
import { layoutOf } from './layout.ts';
import { type Line, scanLines, textOf } from './lines.ts';
import { CHECKLIST, MAX_TASKS, type Plan, type ReadOptions, type Task, type Warning } from './model.ts';
import { outwardOf } from './outward.ts';
import { documentsOf } from './references.ts';
import { stepsOf } from './steps.ts';
import { commandsOf } from './task-commands.ts';
import { addValidation } from './validation.ts';
import { idWarnings, lostTaskWarnings } from './warnings.ts';

const ACCEPTANCE_LABEL =
  /^(?:acceptance(?: criteria)?|success criteria|done when|definition of done|验收标准|驗收標準|完了条件)$/;

/** Reads any text as a plan. What looks wrong becomes a warning, never an error. */
export function readPlan(text: string, options: ReadOptions = {}): Plan {
  return readSource(text, options).plan;
}

/** The plan, with the lines that it was read from. `drafts` is in step with its tasks. */
export function readSource(text: string, options: ReadOptions): { plan: Plan; drafts: Draft[]; lines: Line[] } {
  const { lines, frontMatter, warnings: fenceWarnings } = scanLines(text);
  const { drafts, groups, span, boxes, isChecklist, optionalLeftOut, warnings } = layoutOf(lines, options);
  const uses = new Map<string, number>();
  const tasks = drafts.map((draft) => {
    const use = (uses.get(draft.id) ?? 0) + 1;
    uses.set(draft.id, use);
    return taskOf(draft, use === 1 ? draft.id : `${draft.id}@${use}`);
  });
  const header = lines.slice(frontMatter, span[0] - 1);
  const plan: Plan = {
    title: header.find(({ heading }) => heading?.level === 1)?.heading?.text || null,
    goal: goalOf(header),
    header: header.map((line) => line.raw).join('\n'),
    closing: textOf(lines.slice(span[1]).filter((line) => line.fenced || openPrTitleOf(line.text) === null)),
    format: isChecklist ? CHECKLIST : null,
    topic: null,
    waitsFor: [],
    groups,
    tasks,
    documents: [],
    warnings: [],
    ...(optionalLeftOut > 0 && { optionalLeftOut }),
  };
  // It will be refused, and that should be quick.
  if (tasks.length > MAX_TASKS) return { plan, drafts, lines };

  const refs = refsOf(isChecklist ? boxes : []);
  for (const [index, task] of tasks.entries()) {
    const draft = drafts[index];
    if (draft) readBody(task, draft, options, warnings);
    if (draft && isChecklist) task.boxes = draft.boxes.flatMap((box) => refs.get(box) ?? []);
  }
  if (!options.shallow && tasks.length > 0) addValidation(tasks, linesOutside(drafts, lines), options, warnings);
  linkTasks(tasks, drafts, lines, warnings);
  plan.documents = documentsOf(lines, tasks);
  const idsAreWhole = !isChecklist || options.optional !== false;
  plan.warnings = [
    fenceWarnings,
    warnings,
    idWarnings(tasks, groups, idsAreWhole),
    lostTaskWarnings(tasks, lines),
    orderWarnings(tasks),
  ]
    .flat()
    .sort((a, b) => a.line - b.line);
  return { plan, drafts, lines };
}

function taskOf({ id, title, line, group, done, text, optional, boxes }: Draft, address: string): Task {
  const task: Task = {
    id,
    address,
    title,
    line,
    group,
    done,
    hold: null,
    dependsOn: [],
    files: [],
    steps: [],
    checks: [],
    leftOut: [],
    endsRed: false,
    outward: [],
    refersTo: [],
    acceptance: [],
    commitMessage: null,
    text,
  };
  if (optional) task.optional = true;
  if (boxes[0]?.title === title && /^(?:\[\w{1,12}\] ){0,3}(?:\[P\]|\(P\))/.test(title)) task.parallel = true;
  return task;
}

function readBody(
  task: Task,
  { lines, passages: readPassages, isRed }: Draft,
  options: ReadOptions,
  warnings: Warning[],
): void {
  task.files = filesOf(lines);
  task.acceptance = labelledItems(lines, ACCEPTANCE_LABEL).map(itemText);
  if (options.shallow) return;
  const passages = readPassages();
  const commands = commandsOf(lines);
  const messages = commitMessagesOf(commands, lines);
  if (messages.length > 1) {
    const message = `Task ${task.id} gives ${messages.length} commit messages; its one commit takes the first.`;
    warnings.push({ line: task.line, message, cure: 'Split it into one task a commit.' });
  }
  const { checks, leftOut, endsRed } = checksOf(passages, options);
  task.steps = stepsOf(passages);
  task.checks = isRed ? [] : checks;
  task.leftOut = isRed ? [...checks.map((command) => ({ command, reason: 'expected to fail' })), ...leftOut] : leftOut;
  task.endsRed = endsRed || isRed;
  task.outward = outwardOf(commands);
  task.commitMessage = messages[0] ?? null;
}

function linesOutside(drafts: readonly Draft[], lines: readonly Line[]): Line[] {
  const ends = [0, ...drafts.map((draft) => draft.lines.at(-1)?.number ?? draft.line)];
  return ([] as Line[]).concat(...ends.map((end, index) => lines.slice(end, (drafts[index]?.line ?? Infinity) - 1)));
}
