import { refsOf } from './checklist/boxes.ts';
import { ShellBudget } from './commands/reading-limit.ts';
import { addValidation } from './commands/validation.ts';
import { goalOf } from './goal.ts';
import { linkTasks, orderWarnings } from './graph/dependencies.ts';
import { isOpenPrLine } from './layout/headings.ts';
import { layoutOf } from './layout/layout.ts';
import type { Draft } from './layout/task-drafts.ts';
import { MAX_LANDMARKS, MAX_TASKS, tooManyTasks } from './limits.ts';
import { between, type Line, textOf } from './markdown/lines.ts';
import { scanLines } from './markdown/scan.ts';
import { CHECKLIST, type Plan, type ReadOptions } from './model.ts';
import { documentsOf } from './references.ts';
import { readBody, taskOf } from './task/task.ts';
import { idWarnings, lostTaskWarnings } from './warnings.ts';

/** Reads any text as a plan. What looks wrong becomes a warning, never an error. */
export function readPlan(text: string, options: ReadOptions = {}): Plan {
  return readSource(text, options).plan;
}

/** The plan, with the lines that it was read from. `drafts` is in step with its tasks. */
export function readSource(text: string, options: ReadOptions): { plan: Plan; drafts: Draft[]; lines: Line[] } {
  const { lines: scanned, isCut, warnings: scanWarnings } = scanLines(text);
  const lines = isCut ? [] : scanned;
  const { drafts, groups, span, boxes, isChecklist, optionalLeftOut, warnings } = layoutOf(lines, options);
  const uses = new Map<string, number>();
  const tasks = drafts.map((draft) => {
    const use = (uses.get(draft.id) ?? 0) + 1;
    uses.set(draft.id, use);
    return taskOf(draft, use === 1 ? draft.id : `${draft.id}@${use}`);
  });
  const header = between(lines, 1, span[0] - 1);
  const plan: Plan = {
    title: header.find(({ heading }) => heading?.level === 1)?.heading?.text || null,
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
    ...(optionalLeftOut > 0 && { optionalLeftOut }),
  };
  if (isCut)
    plan.excess = `over ${MAX_LANDMARKS.toLocaleString('en')} headings and checkboxes; the limit is 5,000 tasks`;
  if (tasks.length > MAX_TASKS) plan.excess = tooManyTasks(tasks.length);
  if (plan.excess) return { plan, drafts, lines };

  const refs = refsOf(isChecklist ? boxes : []);
  const reader = { options, warnings, budget: new ShellBudget() };
  for (const [index, task] of tasks.entries()) {
    const draft = drafts[index];
    if (draft) readBody(task, draft, reader);
    if (draft && isChecklist) task.boxes = draft.boxes.flatMap((box) => refs.get(box) ?? []);
  }
  if (!options.shallow && tasks.length > 0) addValidation(tasks, linesOutside(drafts, lines), options, warnings);
  linkTasks(tasks, drafts, lines, warnings);
  plan.documents = documentsOf(lines, tasks);
  const idsAreWhole = !isChecklist || options.optional !== false;
  const ofTasks = [idWarnings(tasks, groups, idsAreWhole), lostTaskWarnings(tasks, lines), orderWarnings(tasks)];
  plan.warnings = [scanWarnings, warnings, ...ofTasks].flat().sort((a, b) => a.line - b.line);
  return { plan, drafts, lines };
}

function linesOutside(drafts: readonly Draft[], lines: readonly Line[]): Line[] {
  const ends = [0, ...drafts.map((draft) => draft.lines.at(-1)?.number ?? draft.line)];
  return ([] as Line[]).concat(
    ...ends.map((end, index) => between(lines, end + 1, (drafts[index]?.line ?? Infinity) - 1)),
  );
}
