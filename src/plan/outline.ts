import {
  announcesTasks,
  bareTaskHeadingOf,
  type GroupHeading,
  groupHeadingOf,
  openPrTitleOf,
  type TaskHeading,
  taskHeadingOf,
} from './headings.ts';
import { type Heading, type Line, textOf } from './lines.ts';
import type { Group, Warning } from './model.ts';

/** Where the tasks and groups of a document are. What is inside a task is read later. */
export interface Outline {
  groups: Group[];
  sections: TaskSection[];
  warnings: Warning[];
}

export interface TaskSection extends TaskHeading {
  line: number;
  group: number | null;
  /** From the heading on. */
  lines: Line[];
}

/** A heading that becomes a group once a task turns up under it. */
interface Candidate extends GroupHeading {
  line: number;
  level: number;
  index: number | null;
  prTitle: string | null;
}

const DEEPEST_TASK_LEVEL = 4;

export function outlineOf(lines: readonly Line[]): Outline {
  const taskHeadings = findTaskHeadings(lines);
  const outline: Outline = { groups: [], sections: [], warnings: [] };
  const candidates: Candidate[] = [];
  let open: Candidate[] = [];
  let current: { section: TaskSection; level: number } | null = null;
  let latestPr: Candidate | undefined;
  for (const line of lines) {
    const { heading } = line;
    const task = taskHeadings.get(line);
    const prTitle = line.fenced ? null : openPrTitleOf(line.text);
    if (prTitle !== null) {
      const owner = latestPr ?? open.at(-1);
      if (owner) owner.prTitle = prTitle || null;
      continue;
    }
    if (heading && task) {
      const owner = ownerOf(open, heading);
      if (owner && owner.index === null) owner.index = outline.groups.push(groupOf(owner, lines, line)) - 1;
      current = {
        section: { ...task, line: line.number, group: owner?.index ?? null, lines: [] },
        level: heading.level,
      };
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

function findTaskHeadings(lines: readonly Line[]): Map<Line, TaskHeading> {
  const named = new Map<Line, TaskHeading>();
  const bare = new Map<Line, TaskHeading>();
  let listLevel: number | null = null;
  for (const line of lines) {
    if (!line.heading || line.heading.level > DEEPEST_TASK_LEVEL) continue;
    const { level, text } = line.heading;
    if (listLevel !== null && level <= listLevel) listLevel = null;
    // Under a top-level "Tasks" title, numbered headings are the sections of a checklist.
    if (level > 1 && announcesTasks(text)) listLevel = level;
    const task = taskHeadingOf(text);
    if (task) named.set(line, task);
    const bareTask = listLevel === level - 1 ? bareTaskHeadingOf(text) : null;
    if (bareTask) bare.set(line, bareTask);
  }
  return named.size > 0 ? named : bare;
}

/** A PR section wins over the groups inside it, because it decides the task's branch. */
function ownerOf(open: Candidate[], task: Heading): Candidate | undefined {
  const owners = open.filter(({ kind, level }) => (kind === 'step' ? level < task.level : level <= task.level));
  return owners.findLast(({ kind }) => kind === 'pr') ?? owners.at(-1);
}

function groupOf({ kind, id, title, line }: Candidate, lines: readonly Line[], firstTask: Line): Group {
  const preamble = lines.slice(line, firstTask.number - 1).filter((it) => it.fenced || openPrTitleOf(it.text) === null);
  return { kind, id, title, line, prTitle: null, preamble: textOf(preamble) };
}

function settleGroups(candidates: Candidate[], { groups, warnings }: Outline): void {
  const shapeOf = ({ kind, level }: Candidate) => `${level} ${kind}`;
  const shapesInUse = new Set(candidates.filter(({ index }) => index !== null).map(shapeOf));
  for (const candidate of candidates) {
    const group = candidate.index === null ? undefined : groups[candidate.index];
    if (group) group.prTitle = candidate.prTitle;
    else if (shapesInUse.has(shapeOf(candidate))) {
      warnings.push({ line: candidate.line, message: 'This section has no tasks, so nothing in it will be built.' });
    }
  }
}
