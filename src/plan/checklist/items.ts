import { groupHeadingOf, isOpenPrLine, openPrTitleOf } from '../layout/headings.ts';
import { between, type Line, textOf } from '../markdown/lines.ts';
import { chainOf, type Section } from '../markdown/sections.ts';
import { type Group, type ReadOptions, type Warning, warningAt } from '../model.ts';
import { type Box, topOf, withDescendants } from './boxes.ts';
import { type Checklist, headingsOver, isCondition } from './dialects.ts';

/** A checklist's items in their groups. `ReadOptions.unit` decides whether an item or a group becomes a task. */
export interface Arrangement {
  items: Item[];
  holders: Map<Holder, Group>;
  warnings: Warning[];
}

/** What holds a group of items: a heading, or a box. */
export type Holder = Section | Box;

export interface Item {
  box: Box;
  id: string;
  optional: boolean;
  /** False for an optional item that was not asked for. */
  inScope: boolean;
  /** The items of one holder are built together. */
  holder: Holder | null;
  /** The PR section that it is in. */
  pr: Section | null;
  /** Its own box, and those nested in it that are no items. */
  boxes: Box[];
}

const OPTIONAL_TITLE =
  /^(?:\[\w{1,6}\] ){0,3}[*_]{0,2}(?:[([]optional[)\]]|optional[*_]{0,2}:)|[([]optional[)\]][*_.]{0,3}$/i;
export const OPTIONAL_SECTION =
  /^(?:out of scope|future (?:work|enhancements|improvements)|nice[ -]to[ -]haves?|stretch goals?|deferred|optional(?: tasks| items)?$)|\(optional\)$/;

export function arrange(
  checklist: Checklist,
  boxes: readonly Box[],
  lines: readonly Line[],
  options: ReadOptions,
): Arrangement {
  const { parents } = checklist;
  const work = new Set(checklist.items);
  if (options.optional !== undefined || options.unit === 'group') {
    for (const parent of parents) if (hasOwnWork(parent)) work.add(parent);
  }
  const sectionHolder = sectionHolders(checklist.items);
  const holderOf = (box: Box) => {
    const top = topOf(box);
    if (checklist.isUngrouped) return null;
    return parents.size === 0 ? sectionHolder(box) : parents.has(top) ? top : null;
  };
  const chosen = boxes.filter((box) => work.has(box));
  const ids = idsOf(chosen, holderOf);
  const own = (box: Box): Box[] => [box, ...box.children.filter((it) => !work.has(it)).flatMap(own)];
  const isOptionalSection = (section: Section | null) =>
    headingsOver(section).some((name) => OPTIONAL_SECTION.test(name));
  const optionalSections = new Set([...new Set(chosen.map(({ section }) => section))].filter(isOptionalSection));
  const items = chosen.map((box, index): Item => {
    const optional = isOptional(box) || (!checklist.isUngrouped && optionalSections.has(box.section));
    const inScope = !optional || options.optional !== false;
    const id = ids[index] ?? '';
    const pr = chainOf(box.section).findLast(({ text }) => groupHeadingOf(text)?.kind === 'pr') ?? null;
    return { box, id, optional, inScope, holder: holderOf(box), pr, boxes: own(box) };
  });
  const holders = new Map<Holder, Group>();
  for (const { holder, pr, box } of items) {
    for (const one of [pr, holder]) if (one && !holders.has(one)) holders.set(one, groupOf(one, box, lines));
  }
  const groups = [...holders.values()];
  const groupIds = withNumbers(groups.map(({ id }) => id));
  for (const [index, group] of groups.entries()) group.id = groupIds[index] ?? '';
  return { items, holders, warnings: strayWarnings(boxes, items, parents) };
}

/** Gives each id-less entry the lowest free number from its position on. */
export function withNumbers(ids: readonly (string | null)[]): string[] {
  const taken = new Set(ids);
  let next = 0;
  return ids.map((id, index) => {
    if (id) return id;
    next = Math.max(next, index) + 1;
    while (taken.has(String(next))) next++;
    return String(next);
  });
}

export function isOptional(box: Box): boolean {
  return box.starred || OPTIONAL_TITLE.test(box.title) || (box.parent !== null && isOptional(box.parent));
}

/** Whether a group's own box is work too. Kiro writes a task with details, and puts only its optional tests under it. */
function hasOwnWork(parent: Box): boolean {
  const [first] = parent.children.filter(({ id }) => id !== null);
  const hasDetails = Math.min(parent.end + 1, first?.line.number ?? 0) > parent.line.number + 1;
  return hasDetails && parent.children.every((child) => child.id === null || isOptional(child));
}

/** An item's group is its outermost heading below those that all items share. */
function sectionHolders(items: readonly Box[]): (box: Box) => Section | null {
  const sections = new Set(items.map(({ section }) => section));
  const chains = new Map([...sections].map((section) => [section, chainOf(section)]));
  const all = [...chains.values()];
  const shared = (all[0] ?? []).filter((section, depth) => all.every((chain) => chain[depth] === section));
  const isNumbered = ({ text }: Section) => /^\d/.test(text) || groupHeadingOf(text) !== null;
  const holders = new Map<Section | null, Section | null>();
  for (const [section, chain] of chains) {
    const own = chain.slice(shared.length);
    const phase = own.find(({ text }) => groupHeadingOf(text) !== null);
    holders.set(section, phase ?? own[0] ?? shared.findLast((it) => isNumbered(it) && it.level > 1) ?? null);
  }
  return ({ section }) => holders.get(section) ?? null;
}

/** An item with no id gets its group's number and its place in it, else its place in the list. */
function idsOf(boxes: readonly Box[], holderOf: (box: Box) => Holder | null): string[] {
  const taken = new Set(boxes.map(({ id }) => id));
  const counts = new Map<Holder, number>();
  const ids = boxes.map((box) => {
    const holder = holderOf(box);
    const number = holder && 'level' in holder && /^\d{1,3}(?=[.)] )/.exec(holder.text)?.[0];
    if (box.id || !holder || !number) return box.id;
    let place = counts.get(holder) ?? 0;
    while (taken.has(`${number}.${++place}`));
    counts.set(holder, place);
    taken.add(`${number}.${place}`);
    return `${number}.${place}`;
  });
  return withNumbers(ids);
}

function groupOf(holder: Holder, first: Box, lines: readonly Line[]): Group {
  const line = holder.line.number;
  const before = between(lines, line + 1, first.line.number - 1);
  const preamble = textOf(before.filter((it) => !isOpenPrLine(it)));
  if (!('level' in holder))
    return { kind: 'group', id: holder.id ?? '', title: holder.title, line, prTitle: null, preamble };
  const [, number, rest] = /^(\d{1,3}(?:\.\d{1,3})*)[.):：．、]? +(.*)/s.exec(holder.text) ?? [];
  const named = groupHeadingOf(holder.text) ?? {
    kind: number ? 'group' : 'section',
    id: number ?? '',
    title: rest ?? holder.text,
  };
  const prLine = named.kind === 'pr' ? between(lines, line, holder.end).findLast(isOpenPrLine) : undefined;
  return { ...named, line, prTitle: (prLine && openPrTitleOf(prLine.text)) || null, preamble };
}

/** Warns of each open box that stands among the items and is not one, which would otherwise be skipped in silence. */
function strayWarnings(boxes: readonly Box[], items: readonly Item[], parents: ReadonlySet<Box>): Warning[] {
  const sections = new Set(items.map(({ box }) => box.section));
  const known = new Set([...items.flatMap((item) => item.boxes), ...[...parents].flatMap(withDescendants)]);
  const message = 'This checkbox has no id like the others, so it is not read as a task.';
  const cure = 'Give it an id, or indent it under the item that it belongs to.';
  return boxes
    .filter((box) => !box.ticked && !box.parent && !known.has(box) && sections.has(box.section) && !isCondition(box))
    .map(({ line }) => warningAt(line.number, message, cure));
}
