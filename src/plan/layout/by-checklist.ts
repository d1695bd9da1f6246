import { clip } from '../../text/words.ts';
import type { Box } from '../checklist/boxes.ts';
import { type Arrangement, type Holder, type Item, withNumbers } from '../checklist/items.ts';
import { MAX_TASK_LINES } from '../limits.ts';
import { labelOf } from '../markdown/inline.ts';
import { between, isBlank, type Line, textOf } from '../markdown/lines.ts';
import { type Passage, passageOf } from '../task/steps.ts';
import { BOXES_TICKED } from './done.ts';
import { hasDoneMark, isOpenPrLine } from './headings.ts';
import type { Layout, RawTask } from './raw-task.ts';

/** How many one-line items that are in no group make a task. */
const CHUNK = 10;
const WRITES_RED_TESTS =
  /\b(?:write|add|create)\b.{0,30}\bfailing\b.{0,30}\btests?\b|\[RED\]|写可?失败测试|失敗するテスト/i;
const RED_GROUP = /\btests? first\b|\bfailing tests\b|\bmust fail\b/i;
// This text never depends on which boxes are ticked, so that a tick does not change the task's fingerprint.
const RULE = 'Do every item below whose box is empty. An item marked [x] is done already. Leave the boxes as they are.';

/** Makes a task of each item. */
export function itemLayout(arrangement: Arrangement, lines: readonly Line[]): Layout {
  const { items, holders } = arrangement;
  const kept = items.filter(({ inScope }) => inScope);
  const used = [...new Set(kept.flatMap(({ pr, holder }) => pr ?? holder ?? []))];
  const indexes = new Map(used.map((holder, index) => [holder, index]));
  const rawTasks = kept.map((item, index): RawTask => {
    const { box, id, optional, pr, holder } = item;
    const own = linesOf(item, kept[index + 1], lines);
    const group = pr ?? holder;
    return {
      id,
      title: box.title,
      line: box.line.number,
      group: (group && indexes.get(group)) ?? null,
      done: box.ticked,
      optional,
      lines: own,
      passages: () => [passageOfItem(box, own, null)],
      text: textOf(own),
      boxes: item.boxes,
      parts: [{ id, lines: own }],
      isRed: WRITES_RED_TESTS.test(box.title) || RED_GROUP.test((holder && holders.get(holder)?.title) ?? ''),
    };
  });
  return toLayout(rawTasks, used, arrangement);
}

/** Makes a task of each group of items. Only PR sections are left as groups. */
export function groupLayout(arrangement: Arrangement, hasLargeItems: boolean, lines: readonly Line[]): Layout {
  const { items, holders } = arrangement;
  const chunks = splitIntoTasks(items, hasLargeItems);
  const groupOf = ({ holder }: Item) => (holder ? holders.get(holder) : undefined);
  // Tasks are numbered before any is left out, so that asking for the optional items renumbers nothing.
  const ids = withNumbers(
    chunks.map(([first]) => (first.holder ? (groupOf(first)?.id ?? null) : hasLargeItems ? first.id : null)),
  );
  const prs = [...new Set(items.flatMap(({ pr, inScope }) => (pr && inScope ? [pr] : [])))];
  const indexes = new Map<Holder | null, number>(prs.map((pr, index) => [pr, index]));
  const rawTasks = chunks.flatMap((chunk, index): RawTask | [] => {
    const [first] = chunk;
    const parts = chunk.flatMap((item, at) =>
      item.inScope ? [{ ...item, lines: linesOf(item, chunk[at + 1], lines) }] : [],
    );
    if (parts.length === 0) return [];
    const [line, end] = extentOf(chunk, chunks[index - 1], chunks[index + 1]?.[0]);
    const leftOut = chunk.filter(({ inScope }) => !inScope);
    const hidden = new Set(leftOut.flatMap(({ box }) => between(lines, box.line.number, box.end)));
    const own = between(lines, line, end).filter((it) => !hidden.has(it) && !isOpenPrLine(it));
    const more = chunk.length > 1 ? ` (and ${chunk.length - 1} more)` : '';
    const title = groupOf(first)?.title || clip(first.box.title, more ? 60 : 200) + more;
    const id = ids[index] ?? '';
    const [heading, ...body] = own;
    const opening = heading?.heading ? [heading.raw, RULE, textOf(body)] : [`## ${id}. ${title}`, RULE, textOf(own)];
    const omitted = leftOut.map(({ id, box }) => `- ${id} ${box.title}`).join('\n');
    const closing = omitted ? ['These optional items are left out. Do not do them:', omitted] : [];
    const holderBox = first.holder && !('level' in first.holder) ? first.holder : null;
    const done = parts.every(({ box }) => box.ticked);
    // Under a heading, boxes with no ids may be notes beside work that is told in prose.
    const isUnmarked = heading?.heading && !hasDoneMark(heading.heading.text);
    const isInferred = done && isUnmarked && parts.every(({ box }) => box.id === null);
    return {
      id,
      title,
      line,
      group: indexes.get(first.pr) ?? null,
      done,
      ...(isInferred && { doneBecause: BOXES_TICKED }),
      optional: parts.every(({ optional }) => optional),
      lines: own,
      passages: () => parts.map(({ box, lines }, at) => passageOfItem(box, lines, at + 1)),
      text: [...opening, ...closing].join('\n\n'),
      boxes: parts.flatMap(({ boxes }) => boxes),
      parts: [...(holderBox ? [{ id, lines: [holderBox.line] }] : []), ...parts],
      isRed: RED_GROUP.test(title) || WRITES_RED_TESTS.test(parts.at(-1)?.box.title ?? ''),
    };
  });
  return toLayout(rawTasks, prs, arrangement);
}

type TaskItems = [Item, ...Item[]];

function splitIntoTasks(items: readonly Item[], hasLargeItems: boolean): TaskItems[] {
  const chunks: TaskItems[] = [];
  for (const item of items) {
    const chunk = chunks.at(-1);
    const belongs = chunk?.[0].holder === item.holder && chunk[0].pr === item.pr;
    const fits = item.holder !== null || (!hasLargeItems && ((chunk?.length ?? 0) < CHUNK || item.box.parent !== null));
    if (belongs && fits) chunk.push(item);
    else chunks.push([item]);
  }
  return chunks;
}

/** A group's lines take in the prose around its items, and never an item of another. */
function extentOf(chunk: TaskItems, before: TaskItems | undefined, next: Item | undefined): [number, number] {
  const { holder, box } = chunk[0];
  const start =
    holder && holder.line.number > (before?.at(-1)?.box.line.number ?? 0) ? holder.line.number : box.line.number;
  const end = chunk.reduce((last, item) => Math.max(last, item.box.end), holder && 'level' in holder ? holder.end : 0);
  const nextStart = next?.holder && next.holder.line.number > start ? next.holder.line.number : next?.box.line.number;
  return [start, Math.min(end, (nextStart ?? Infinity) - 1)];
}

/** An item that holds other items ends where they start. */
function linesOf({ box }: Item, next: Item | undefined, lines: readonly Line[]): Line[] {
  const numbered = box.children.find(({ id }) => id !== null);
  const end = Math.min(box.end, (next?.box.line.number ?? Infinity) - 1, (numbered?.line.number ?? Infinity) - 1);
  return between(lines, box.line.number, end);
}

/** The id and the tags are taken off, so that "2.1 Run `make test`" reads as an order to run it. */
function passageOfItem({ line, title }: Box, lines: readonly Line[], number: number | null): Passage {
  const text = title.replace(/^(?:\[\w{1,12}\] |\(P\) ){1,4}/, '');
  const details = lines.slice(1, MAX_TASK_LINES).filter((it) => it.block || !(it.fenced || isBlank(it)));
  return passageOf({ number, title: text, line: line.number, isNamed: false }, [
    { ...line, text, label: labelOf(text), step: null },
    ...details,
  ]);
}

function toLayout(rawTasks: RawTask[], used: readonly Holder[], { items, holders, warnings }: Arrangement): Layout {
  const groups = used.flatMap((holder) => holders.get(holder) ?? []);
  const [first] = items;
  const start = (first?.pr ?? first?.holder ?? first?.box)?.line.number ?? 1;
  const end = Math.max(items.at(-1)?.box.end ?? 0, rawTasks.at(-1)?.lines.at(-1)?.number ?? 0);
  const optionalLeftOut = items.filter(({ inScope, box }) => !inScope && !box.ticked).length;
  return { rawTasks, groups, span: [start, end], isChecklist: true, optionalLeftOut, warnings };
}
