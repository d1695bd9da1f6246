import { type Box, findBoxes, topOf } from '../checklist/boxes.ts';
import { type Checklist, checklistOf, headingsOver, isCoded, storyOf } from '../checklist/dialects.ts';
import { arrange } from '../checklist/items.ts';
import { isCriterion, isPersons } from '../checklist/roles.ts';
import { restates } from '../keywords.ts';
import { doubtsAbout } from '../lint/doubts.ts';
import { between, firstFrom, type Line } from '../markdown/lines.ts';
import { findSections, type Section } from '../markdown/sections.ts';
import type { ReadOptions } from '../model.ts';
import { groupLayout, itemLayout } from './by-checklist.ts';
import { headingLayout } from './by-headings.ts';
import { READ_THE_REST, seriesLayout } from './by-series.ts';
import { isVoid } from './done.ts';
import { findTaskHeadings, mentionedTaskId } from './headings.ts';
import { applyProgress, findProgressList, type ProgressList } from './progress.ts';
import type { Layout, RawTask } from './raw-task.ts';
import { findSeries, type Series } from './series.ts';
import { isSure, type Stage, UNHEADED } from './stages.ts';

/** The parts of a document that its tasks are found among. */
export interface Landmarks {
  lines: readonly Line[];
  sections: ReadonlyMap<Line, Section>;
  boxes: Box[];
  /** The boxes that are for the person's own verification. */
  personsBoxes: Set<Box>;
}

/** Decides whether the tasks are task headings, the items of a checklist, or a series of phases or steps. */
export function findLayout(lines: readonly Line[], options: ReadOptions): Layout & Landmarks & { isEarlier: boolean } {
  const sections = findSections(lines);
  const boxes = findBoxes(lines, sections);
  const earlier = options.isEarlierReading ? earlierLayout(lines, boxes, options) : null;
  const isEarlier = earlier !== null && earlier.rawTasks.length > 0;
  const landmarks = { lines, sections, boxes, personsBoxes: new Set(isEarlier ? [] : boxes.filter(isPersons)) };
  return { ...(isEarlier ? earlier : layoutOf(landmarks, options)), ...landmarks, isEarlier };
}

function earlierLayout(lines: readonly Line[], boxes: readonly Box[], options: ReadOptions): Layout {
  const headings = findTaskHeadings(lines);
  const checklist = boxesAreThePlan(boxes, [...headings.keys()]) ? checklistOf(boxes, lines) : null;
  return checklist ? checklistLayout(checklist, boxes, lines, options) : headingLayout(lines, headings, boxes);
}

function layoutOf({ lines, sections, boxes: all, personsBoxes }: Landmarks, options: ReadOptions): Layout {
  const boxes = all.filter((box) => !personsBoxes.has(box));
  const headings = findTaskHeadings(lines);
  const progress = findProgressList(boxes);
  // Cursor puts its list under whatever heading comes last, of which it is no part.
  const body = progress?.isClosing ? between(lines, 1, progress.section.line.number - 1) : lines;
  // Numbered items of the person's are listed, so that none seems to be missing. No run builds them.
  const isNumbered = (box: Box) => topOf(box).id !== null || /^\d/.test(box.section?.text ?? '');
  const isListed = (box: Box) => !personsBoxes.has(box) || (options.optional === undefined && isNumbered(box));
  const work = all.filter((box) => isListed(box) && !isCriterion(box));
  const checklist = boxesAreThePlan(all, [...headings.keys()])
    ? (storyOf(work, lines) ?? checklistOf(work, lines))
    : null;
  if (headings.size > 0 && !checklist) return withProgress(headingLayout(body, headings, boxes), progress);
  const hasIds = checklist && (checklist.hasLargeItems || checklist.items.some(isCoded));
  if (checklist && (hasIds || headings.size > 0) && !progress) return checklistLayout(checklist, work, lines, options);

  const series = findSeries(body, sections);
  if (progress && isTheTasks(progress, series, checklist)) {
    return progressLayout(progress, boxes, lines, options);
  }
  const list = checklist && series ? besideSeries(checklist, series, boxes) : checklist;
  if (list) return { ...checklistLayout(list, work, lines, options), isInferred: !list.items.some(({ id }) => id) };
  if (!series) return headingLayout(lines, headings, []);
  const layout = withProgress(seriesLayout(series, body, boxes, options), progress);
  const doubts = doubtsAbout(series, [...sections.values()], layout.rawTasks);
  return { ...layout, warnings: [...layout.warnings, ...doubts] };
}

function checklistLayout(
  checklist: Checklist,
  boxes: readonly Box[],
  lines: readonly Line[],
  options: ReadOptions,
): Layout {
  const arrangement = arrange(checklist, boxes, lines, options);
  return options.unit === 'group'
    ? groupLayout(arrangement, checklist.hasLargeItems, lines)
    : itemLayout(arrangement, lines);
}

/** Makes a task of each box of the list. */
function progressLayout(
  list: ProgressList,
  boxes: readonly Box[],
  lines: readonly Line[],
  options: ReadOptions,
): Layout {
  const items: Checklist = { items: list.boxes, parents: new Set(), hasLargeItems: true, isUngrouped: true };
  const layout = checklistLayout(items, boxes, lines, options);
  for (const task of layout.rawTasks) {
    task.title = task.title.replace(/^\((?:\d{4}-[^()]{5,30}|TBD)\) (?=\S)/, '');
    task.text += `\n\n${READ_THE_REST}`;
  }
  return { ...layout, isInferred: true };
}

function withProgress(layout: Layout, progress: ProgressList | null): Layout {
  const line = progress?.section.line.number ?? 0;
  const holdsIt = (task: RawTask) => task.line < line && line <= (task.lines.at(-1)?.number ?? 0);
  if (!progress || layout.rawTasks.some(holdsIt)) return layout;
  // Boxes that were no record of progress do not become one.
  if (!layout.isChecklist) for (const task of layout.rawTasks) task.boxes = [];
  const warnings = applyProgress(layout.rawTasks, progress);
  const isChecklist = layout.rawTasks.some(({ boxes }) => boxes.length > 0);
  return { ...layout, isChecklist, warnings: [...layout.warnings, ...warnings] };
}

/** Whether the boxes are the plan, and any task headings only notes on a few of them, or the names of their sections. */
function boxesAreThePlan(boxes: readonly Box[], headings: readonly Line[]): boolean {
  const [first] = headings;
  if (!first) return true;
  const withIds = boxes.filter(({ id }) => id !== null);
  if (withIds.filter(({ line }) => line.number < first.number).length > 2 * headings.length) return true;
  const isNamed = mentionedTaskId(first.heading?.text ?? '') !== null;
  return !isNamed && withIds.filter((box) => isCoded(box) || box.id?.includes('.')).length > headings.length;
}

/** To-dos are the tasks unless they leave out most of the plan. "Progress" is so only where there are no milestones. */
function isTheTasks({ boxes, isClosing }: ProgressList, series: Series | null, checklist: Checklist | null): boolean {
  if (isClosing) return !series || covers(boxes, series);
  const others = (checklist?.items.length ?? 0) - boxes.length;
  return boxes.length > 1 && others <= boxes.length && !(series && isSure(series[0]) && series[0].word !== 'step');
}

/** The checklist that is the plan although the document has a series. Null when that would drop work of its stages. */
function besideSeries(checklist: Checklist, series: Series, boxes: readonly Box[]): Checklist | null {
  const [{ level, word }] = series;
  const stageOf = ({ line }: Box): Stage | undefined => {
    const stage = series[firstFrom(series, line.number, (it) => it.line.number) - 1];
    return stage && line.number <= stage.end ? stage : undefined;
  };
  const isTestList = (box: Box) =>
    box.id === null && !stageOf(box) && headingsOver(box.section).some((name) => /^test/.test(name));
  const items = checklist.items.filter((box) => !isTestList(box));
  // A stage with criteria is done only when those are met too, which its items alone do not tell.
  const hasCriteria = boxes.some((box) => stageOf(box) && isCriterion(box));
  if (hasCriteria && items.every((box) => box.id === null && stageOf(box))) return null;
  const filled = new Set(items.flatMap((box) => (isVoid(box) ? [] : (stageOf(box) ?? []))));
  const isLonger = level === UNHEADED && word === '' && items.length >= series.length;
  const isWhole =
    filled.size > 0
      ? series.every((stage) => filled.has(stage) || stage.done || stage.optional)
      : (isLonger || covers(items, series)) && !items.some((box) => box.section?.name === 'progress' || stageOf(box));
  return isWhole ? { ...checklist, items } : null;
}

function covers(boxes: readonly Box[], series: Series): boolean {
  const isCovered = restates(boxes.flatMap(({ title, section }) => [title, section?.name ?? '']));
  return series.filter(({ title }) => isCovered(title)).length * 2 > series.length;
}
