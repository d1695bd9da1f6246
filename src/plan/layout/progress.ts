import { isClosingList } from '../captions.ts';
import type { Box } from '../checklist/boxes.ts';
import { keywordsOf, restates } from '../keywords.ts';
import type { Section } from '../markdown/sections.ts';
import { type Warning, warningAt } from '../model.ts';
import { areTicked, inferDone } from './done.ts';
import type { RawTask } from './raw-task.ts';

/** A list that records the progress of the whole plan: an ExecPlan's "Progress", or Cursor's closing "To-dos". */
export interface ProgressList {
  section: Section;
  boxes: Box[];
  isClosing: boolean;
}

const MENTION =
  /\b(?:(?:phase|step|milestone|stage|story|task)s? |m(?=\d)|(?=us-))((?:us-)?\d{1,5}(?:\.\d{1,3})?[a-z]?\b|[a-z]\b)(?: ?(?:[–-]|through|to|and|&) ?m?(\d{1,3})\b)?/i;

const PLANNING = /\b(?:draft|author|plann)ed\b|\b(?:wrote|created) (?:\w+ ){0,2}(?:exec)?plan\b/i;
/** A box of Progress that tells of getting ready, or of a part. Its tick does not finish a task. */
const UNFINISHED =
  /^(?:\([^()]{1,40}\) )?\W*(?:started|began|read|reviewed|researched|investigated|inspected|explored|decided|(?:got|received) approval)\b|\bremaining:(?! none)|\b(?:in progress|partially|started)\W*$/i;

export function findProgressList(boxes: readonly Box[]): ProgressList | null {
  const section = boxes.find(
    ({ section }) => section && (section.name === 'progress' || isClosingList(section)),
  )?.section;
  if (!section) return null;
  const isIn = ({ line, parent }: Box) => !parent && line.number > section.line.number && line.number <= section.end;
  return { section, boxes: boxes.filter(isIn), isClosing: isClosingList(section) };
}

/** Gives each task the boxes of the list that are about it, and lets those say whether it is done. */
export function applyProgress(tasks: RawTask[], { section, boxes, isClosing }: ProgressList): Warning[] {
  const owned = namedTasks(tasks, boxes);
  // One box of many may only mention a task.
  const isByName = owned.size > 0 && owned.size * 3 >= Math.min(boxes.length, tasks.length);
  if (!isByName && !isClosing && boxes.filter(finishes).length >= tasks.length && areTicked(boxes)) {
    for (const task of tasks) inferDone(task, `every box under "${section.text}" is ticked`);
    return [];
  }
  const sure = isByName ? owned : tasksInStep(tasks, boxes);
  const pairs = sure ?? similarTasks(tasks, boxes);
  const own = new Map<RawTask, Box[]>();
  for (const [box, about] of pairs) {
    for (const task of about) if (!own.get(task)?.push(box)) own.set(task, [box]);
    // A box for several tasks is ticked with the last.
    about.at(-1)?.boxes.push(box);
  }
  for (const [task, its] of own) {
    if (areTicked(its) && its.some(finishes)) inferDone(task, `it is ticked under "${section.text}"`);
  }
  // A single ticked box is usually for writing the plan itself.
  const isUnclear = !sure && (boxes.filter(({ ticked }) => ticked).length > 1 || tasks.some(({ done }) => done));
  const message = `The boxes under "${section.text}" name no task, so which tasks are done is a guess from their words.`;
  return isUnclear ? [warningAt(section.line.number, message, 'End the heading of each finished task with ✅.')] : [];
}

function finishes({ title }: Box): boolean {
  return !UNFINISHED.test(title.slice(0, 400)) && !PLANNING.test(title);
}

function namedTasks(tasks: readonly RawTask[], boxes: readonly Box[]): Map<Box, RawTask[]> {
  const keyOf = (id: string) => id.toLowerCase().replace(/^m(?=\d)/, '');
  const places = new Map(tasks.map(({ id }, index) => [keyOf(id), index]));
  const named = new Map<Box, RawTask[]>();
  for (const box of boxes) {
    const [, from = '', to] = MENTION.exec(box.title.slice(0, 200)) ?? [];
    const first = places.get(keyOf(from)) ?? places.get(keyOf(from).replace(/(?<=\d)(?:\.\d+|[a-z])$/, ''));
    // "Drafted milestones 1-4" is about the plan, not about their work.
    if (first === undefined || PLANNING.test(box.title)) continue;
    const last = Math.max(first, places.get(to ?? '') ?? first);
    named.set(box, tasks.slice(first, Math.min(last, first + 50) + 1));
  }
  return named;
}

/** Pairs a list that has a box for each task, in their order. Null when it is no such list. */
function tasksInStep(tasks: readonly RawTask[], boxes: readonly Box[]): Map<Box, RawTask[]> | null {
  if (boxes.length !== tasks.length) return null;
  const agreeing = boxes.filter(({ title }, index) => restates([title])(tasks[index]?.title ?? ''));
  return agreeing.length * 2 > boxes.length ? new Map(boxes.map((box, at) => [box, tasks.slice(at, at + 1)])) : null;
}

/** A box goes to the task that has the most of its keywords, of those that only one title has. */
function similarTasks(tasks: readonly RawTask[], boxes: readonly Box[]): Map<Box, RawTask[]> {
  const owners = new Map<string, RawTask | null>();
  for (const task of tasks) for (const word of keywordsOf(task.title)) owners.set(word, owners.has(word) ? null : task);
  const similar = new Map<Box, RawTask[]>();
  for (const box of boxes) {
    const votes = new Map<RawTask, number>();
    for (const task of keywordsOf(box.title).flatMap((word) => owners.get(word) ?? []))
      votes.set(task, (votes.get(task) ?? 0) + 1);
    const [task, count = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
    // A wrong tick would leave work unbuilt, so it takes most of the title's words.
    if (task && (!box.ticked || count * 2 > keywordsOf(task.title).length)) similar.set(box, [task]);
  }
  return similar;
}
