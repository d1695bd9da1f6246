import type { Box } from '../checklist/boxes.ts';
import { MAX_TASK_LINES } from '../limits.ts';
import { between, type Heading, type Line, textOf } from '../markdown/lines.ts';
import { type Group, warningAt } from '../model.ts';
import { CONDITIONS, passagesOf } from '../task/steps.ts';
import { areTicked, statusSaysDone } from './done.ts';
import { groupHeadingOf, isOpenPrLine, openPrTitleOf, type TaskHeading } from './headings.ts';
import type { Layout, RawTask } from './raw-task.ts';

/** Where the tasks and groups of a document are. What is inside a task is read later. */
interface Outline extends Pick<Layout, 'groups' | 'warnings'> {
  sections: TaskSection[];
}

type TaskSection = TaskHeading & Pick<RawTask, 'line' | 'group' | 'lines'>;

/** A heading that becomes a group once a task turns up under it. */
interface Candidate extends Omit<Group, 'preamble'> {
  level: number;
  index: number | null;
}

/** Makes a task of each task heading. The stages of a series have their boxes judged by the caller. */
export function headingLayout(
  lines: readonly Line[],
  headings: ReadonlyMap<Line, TaskHeading>,
  boxes: readonly Box[],
  isSeries = false,
): Layout {
  const { groups, sections, warnings } = findOutline(lines, headings);
  let next = 0;
  let hasSteps = false;
  const rawTasks = sections.map(({ id, title, line, group, done, lines }): RawTask => {
    const work: Box[] = [];
    for (let box = boxes[next]; box && box.line.number <= (lines.at(-1)?.number ?? 0); box = boxes[++next]) {
      if (box.line.number > line) work.push(box);
    }
    const steps = work.length > 0 ? lines.filter(({ step }) => step) : [];
    hasSteps ||= steps.length > 0;
    return {
      id,
      title,
      line,
      group,
      done: done || statusSaysDone(lines) || (!isSeries && isAllTicked(work, steps)),
      optional: false,
      lines,
      passages: () => passagesOf(lines.slice(0, MAX_TASK_LINES)),
      text: textOf(lines),
      boxes: work,
      parts: [{ id, lines }],
      isRed: false,
    };
  });
  // As ralphex writes it: each task is a list of plain boxes, and they are its record of progress.
  const isChecklist =
    !hasSteps &&
    rawTasks.length > 0 &&
    rawTasks.every(({ boxes, done }) => done || boxes.some(isWork)) &&
    rawTasks.some(({ boxes }) => boxes.some(isWork));
  const start = Math.min(groups[0]?.line ?? Infinity, rawTasks[0]?.line ?? Infinity);
  const end = sections.at(-1)?.lines.at(-1)?.number ?? Infinity;
  return { rawTasks, groups, span: [start, end], isChecklist, optionalLeftOut: 0, warnings };
}

function isWork({ subject }: Box): boolean {
  return !CONDITIONS.test(subject);
}

/** Ticked criteria or prerequisites do not prove that the work was done, and nor does a step that has no box. */
function isAllTicked(boxes: readonly Box[], steps: readonly Line[]): boolean {
  if (!areTicked(boxes) || !areTicked(boxes.filter(isWork))) return false;
  const boxed = new Set(boxes.map(({ line }) => line));
  return steps.every((line) => boxed.has(line));
}

function findOutline(lines: readonly Line[], taskHeadings: ReadonlyMap<Line, TaskHeading>): Outline {
  const outline: Outline = { groups: [], sections: [], warnings: [] };
  const candidates: Candidate[] = [];
  let open: Candidate[] = [];
  let current: { section: TaskSection; level: number } | null = null;
  let latestPr: Candidate | undefined;
  for (const line of lines) {
    const { heading } = line;
    const task = heading && taskHeadings.get(line);
    const prTitle = line.fenced ? null : openPrTitleOf(line.text);
    if (prTitle !== null) {
      const owner = latestPr ?? open.at(-1);
      if (owner) owner.prTitle = prTitle || null;
      continue;
    }
    if (heading && task) {
      const owner = ownerOf(open, heading);
      if (owner && owner.index === null) owner.index = outline.groups.push(groupOf(owner, lines, line)) - 1;
      const section = { ...task, line: line.number, group: owner?.index ?? null, lines: [] };
      current = { section, level: heading.level };
      outline.sections.push(current.section);
    } else if (heading) {
      if (current && heading.level <= current.level) current = null;
      const group = current ? null : groupHeadingOf(heading.text);
      open = open.filter(({ level }) => level < heading.level);
      if (group) {
        const candidate = { ...group, line: line.number, level: heading.level, index: null, prTitle: null };
        open.push(candidate);
        candidates.push(candidate);
        if (group.kind === 'pr') latestPr = candidate;
      }
    }
    current?.section.lines.push(line);
  }
  settleGroups(candidates, outline);
  return outline;
}

/** A PR section wins over the groups inside it, because it decides the task's branch. */
function ownerOf(open: Candidate[], task: Heading): Candidate | undefined {
  const owners = open.filter(({ kind, level }) => (kind === 'step' ? level < task.level : level <= task.level));
  return owners.findLast(({ kind }) => kind === 'pr') ?? owners.at(-1);
}

function groupOf({ kind, id, title, line }: Candidate, lines: readonly Line[], firstTask: Line): Group {
  const preamble = between(lines, line + 1, firstTask.number - 1).filter((it) => !isOpenPrLine(it));
  return { kind, id, title, line, prTitle: null, preamble: textOf(preamble) };
}

function settleGroups(candidates: Candidate[], { groups, warnings }: Outline): void {
  const shapeOf = ({ kind, level }: Candidate) => `${level} ${kind}`;
  const shapesInUse = new Set(candidates.filter(({ index }) => index !== null).map(shapeOf));
  for (const candidate of candidates) {
    const group = candidate.index === null ? undefined : groups[candidate.index];
    if (group) group.prTitle = candidate.prTitle;
    else if (shapesInUse.has(shapeOf(candidate))) {
      const message = 'This section has no tasks, so nothing in it will be built.';
      const cure = 'Put its work under a heading such as "### Task 1: Title", or remove it.';
      warnings.push(warningAt(candidate.line, message, cure, candidate.kind === 'pr'));
    }
  }
}
