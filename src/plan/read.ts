import { boxRefsOf } from './checklist/boxes.ts';
import { ShellBudget } from './checks/shell-budget.ts';
import { addValidation, addVerification } from './checks/validation.ts';
import { goalOf } from './goal.ts';
import { linkTasks, orderWarnings } from './graph/dependencies.ts';
import { findLayout } from './layout/find-layout.ts';
import { isOpenPrLine } from './layout/headings.ts';
import type { RawTask } from './layout/raw-task.ts';
import { MAX_LANDMARKS, MAX_TASKS, tooManyTasks } from './limits.ts';
import { idWarnings, lostTaskWarnings } from './lint/task-ids.ts';
import { unreadWarnings } from './lint/unread.ts';
import { between, documentTitle, type Line, textOf } from './markdown/lines.ts';
import { scanLines } from './markdown/scan.ts';
import { CHECKLIST, type Plan, type ReadOptions } from './model.ts';
import { addPersonsSteps } from './persons-steps.ts';
import { documentsOf } from './references.ts';
import { emptyTask, readBody } from './task/task.ts';

/** Reads any text as a plan. What looks wrong becomes a warning, never an error. */
export function readPlan(text: string, options: ReadOptions = {}): Plan {
  return readSource(text, options).plan;
}

/** The plan, with the lines that it was read from. `rawTasks` is in step with its tasks. */
export function readSource(text: string, options: ReadOptions): { plan: Plan; rawTasks: RawTask[]; lines: Line[] } {
  const { lines: scanned, isCut, warnings: scanWarnings } = scanLines(text);
  const lines = isCut ? [] : scanned;
  const layout = findLayout(lines, options);
  const { rawTasks, groups, span, boxes, personsBoxes, isChecklist, optionalLeftOut, warnings } = layout;
  const uses = new Map<string, number>();
  const tasks = rawTasks.map((rawTask) => {
    const use = (uses.get(rawTask.id) ?? 0) + 1;
    uses.set(rawTask.id, use);
    return emptyTask(rawTask, use === 1 ? rawTask.id : `${rawTask.id}@${use}`);
  });
  const header = between(lines, 1, span[0] - 1);
  const plan: Plan = {
    title: documentTitle(header) || null,
    goal: goalOf(header),
    header: header.map((line) => line.raw).join('\n'),
    closing: textOf(between(lines, span[1] + 1).filter((line) => !isOpenPrLine(line))),
    format: isChecklist ? CHECKLIST : null,
    topic: null,
    waitsFor: [],
    groups,
    tasks,
    documents: [],
    warnings: [],
    ...(layout.isSeries && { isSeries: true }),
    ...(optionalLeftOut > 0 && { optionalLeftOut }),
  };
  if (isCut)
    plan.excess = `over ${MAX_LANDMARKS.toLocaleString('en')} headings and checkboxes; the limit is 5,000 tasks`;
  if (tasks.length > MAX_TASKS) plan.excess = tooManyTasks(tasks.length);
  if (plan.excess) return { plan, rawTasks, lines };

  const refs = boxRefsOf(isChecklist ? boxes : []);
  for (const box of personsBoxes) refs.delete(box);
  const reader = { options, warnings, budget: new ShellBudget() };
  for (const [index, task] of tasks.entries()) {
    const rawTask = rawTasks[index];
    if (rawTask) readBody(task, rawTask, reader);
    if (rawTask && isChecklist) task.boxes = rawTask.boxes.flatMap((box) => refs.get(box) ?? []);
  }
  if (!options.shallow && tasks.length > 0) addValidation(tasks, linesOutside(rawTasks, lines), options, warnings);
  if (!options.shallow && !layout.isEarlier) addVerification(tasks, between(lines, span[1] + 1), options, warnings);
  warnings.push(...addPersonsSteps(tasks, personsBoxes), ...unreadWarnings(layout));
  linkTasks(tasks, rawTasks, lines, warnings);
  plan.documents = documentsOf(lines, tasks);
  const idsAreWhole = options.optional !== false || (!isChecklist && optionalLeftOut === 0);
  const ofTasks = [idWarnings(tasks, groups, idsAreWhole), lostTaskWarnings(tasks, lines), orderWarnings(tasks)];
  plan.warnings = [scanWarnings, warnings, ...ofTasks].flat().sort((a, b) => a.line - b.line);
  return { plan, rawTasks, lines };
}

function linesOutside(rawTasks: readonly RawTask[], lines: readonly Line[]): Line[] {
  const ends = [0, ...rawTasks.map((rawTask) => rawTask.lines.at(-1)?.number ?? rawTask.line)];
  return ([] as Line[]).concat(
    ...ends.map((end, index) => between(lines, end + 1, (rawTasks[index]?.line ?? Infinity) - 1)),
  );
}
