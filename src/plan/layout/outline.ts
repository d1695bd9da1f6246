import { between, type Heading, type Line, textOf } from '../markdown/lines.ts';
import { type Group, type Warning, warningAt } from '../model.ts';
import { type GroupHeading, groupHeadingOf, isOpenPrLine, openPrTitleOf, type TaskHeading } from './headings.ts';

/** Where the tasks and groups of a document are. What is inside a task is read later. */
interface Outline {
  groups: Group[];
  sections: TaskSection[];
  warnings: Warning[];
}

interface TaskSection extends TaskHeading {
  line: number;
  group: number | null;
  /** The task's lines, from its heading on. */
  lines: Line[];
}

/** A heading that becomes a group once a task turns up under it. */
interface Candidate extends GroupHeading {
  line: number;
  level: number;
  index: number | null;
  prTitle: string | null;
}

export function findOutline(lines: readonly Line[], taskHeadings: ReadonlyMap<Line, TaskHeading>): Outline {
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
