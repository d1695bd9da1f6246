import { clip, someOf } from '../../text/words.ts';
import { ownRoleOf, roleOver } from '../captions.ts';
import { type Box, topOf } from '../checklist/boxes.ts';
import { isCondition } from '../checklist/dialects.ts';
import { isOptional, OPTIONAL_SECTION } from '../checklist/items.ts';
import { givesOrder, isCriterion, isPersons } from '../checklist/roles.ts';
import { restates } from '../keywords.ts';
import type { Landmarks } from '../layout/find-layout.ts';
import { mentionedTaskId } from '../layout/headings.ts';
import type { Layout, RawTask } from '../layout/raw-task.ts';
import { stageHeadOf } from '../layout/stages.ts';
import { between, firstFrom, isBlank, type Line } from '../markdown/lines.ts';
import { isTitle, type Section, sectionsOver } from '../markdown/sections.ts';
import { type Warning, warningAt } from '../model.ts';

const MAX_NAMED = 8;
/** A section of no known kind is too short to matter below this many lines. */
const MIN_LINES = 8;
const CURE = 'If they hold work, make each a task, or have the plan rewritten with klique plan new --from FILE.';

/** Names the parts that look like work and are in no task, so that no plan is misread in silence. */
export function unreadWarnings(layout: Layout & Landmarks): Warning[] {
  const { rawTasks: tasks, lines, sections, boxes, isInferred, warnings: warned } = layout;
  if (tasks.length === 0) return [];
  const lastLine = endOf(lines.at(-1));
  const endOfSection = ({ end }: Section) => Math.min(end, lastLine);
  const hasTask = (from: number, to: number) =>
    (tasks[firstFrom(tasks, from, lastLineOf)]?.line ?? Infinity) <= Math.min(to, lastLine);
  const known = new Set(warned.map(({ line }) => line));
  const unread = [...sections.values()].filter(
    ({ line, end }) => !hasTask(line.number, end) && !known.has(line.number),
  );
  const owned = new Set(tasks.flatMap((task) => task.boxes));
  const stray = boxes
    .filter(({ line, end }) => !hasTask(line.number, end) && !known.has(line.number))
    .filter((box) => !owned.has(box) && isOpenWork(box));
  if (unread.length + stray.length === 0) return [];

  const isRestated = restates(tasks.flatMap(({ title, boxes }) => [title, ...boxes.map((box) => box.title)]));
  const inTasks = tasks.reduce((sum, task) => sum + lastLineOf(task) - task.line + 1, 0);
  // Where the author has named the tasks, a long background is no sign of a wrong reading.
  const isMostUnread = inTasks * (isInferred ? 3 : 8) < lastLine;
  const [start, end] = [tasks[0]?.line ?? 0, tasks.at(-1)?.line ?? 0];
  const ids = new Set(tasks.map(({ id }) => id));
  const seriesWord =
    (layout.isSeries && stageHeadOf(tasks[0]?.lines[0]?.text.replace(/^ *#+ /, '') ?? '')?.word) || null;
  const looksLikeWork = (section: Section): boolean => {
    const { line, text, name, parent } = section;
    const stage = stageHeadOf(text);
    const size = endOfSection(section) - line.number;
    const over = roleOver(section);
    if (isPutOff(section) || stage?.done || size < 1) return false;
    // "Step 5" under "Testing" may go on from the four that are tasks.
    if (over?.role === 'background') return stage !== null && stage.word === seriesWord && !ids.has(stage.id);
    const isAmong = line.number > start && line.number < end;
    if (stage?.word || (givesOrder(name) && (isInferred || isAmong))) return !isRestated(stage?.title ?? name);
    const isBeside =
      parent && !isTitle(parent) && hasTask(parent.line.number, parent.end) && ownRoleOf(parent) === 'work';
    if (isBeside || (isAmong && size >= MIN_LINES && mentionedTaskId(text) === null)) return !isRestated(name);
    if (isInferred && over?.section === section && size > 1 && size * 3 > inTasks) return true;
    return isMostUnread && size >= MIN_LINES;
  };
  const parts = new Set(unread.filter(looksLikeWork));
  const loose: Box[] = [];
  for (const box of stray.filter(({ title }) => !isRestated(title))) {
    if (box.section && !hasTask(box.section.line.number, box.section.end)) parts.add(box.section);
    else loose.push(box);
  }
  const named = [
    ...[...parts].filter(({ parent }) => !sectionsOver(parent).some((over) => parts.has(over))),
    ...loose.map(({ line, title, end }) => ({ line, text: title, end })),
  ].sort((a, b) => a.line.number - b.line.number);
  const describe = ({ line: { number }, text, end }: (typeof named)[number]) => {
    const last = endOf(between(lines, number, end).findLast((line) => !isBlank(line)));
    return `"${clip(text, 60)}" (${last > number ? `lines ${number}–${last}` : `line ${number}`})`;
  };
  const [first] = named;
  if (!first) return [];
  const message = `These parts are in no task, so agents get them only as background: ${someOf(named.map(describe), MAX_NAMED)}.`;
  return [warningAt(first.line.number, message, CURE)];
}

function isOpenWork(box: Box): boolean {
  if (box.ticked || topOf(box).ticked || box.children.some(({ id }) => id !== null)) return false;
  if (isOptional(box) || isPutOff(box.section) || isCondition(box) || isCriterion(box) || isPersons(box)) return false;
  return givesOrder(box.title) || roleOver(box.section)?.role === 'work' || box.section?.name === 'progress';
}

function isPutOff(section: Section | null): boolean {
  return sectionsOver(section).some(({ name, text }) => OPTIONAL_SECTION.test(name) || stageHeadOf(text)?.optional);
}

function lastLineOf({ lines, line }: RawTask): number {
  return lines.at(-1)?.number ?? line;
}

/** A fence is one `Line`, however long it is. */
function endOf(line: Line | undefined): number {
  return line ? line.number + line.raw.split('\n').length - 1 : 0;
}
