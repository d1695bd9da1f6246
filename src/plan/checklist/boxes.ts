import { CODE, isDropped } from '../layout/headings.ts';
import { isBlank, isRule, type Line, subjectOf } from '../markdown/lines.ts';
import { findSections, isTitle, type Section } from '../markdown/sections.ts';
import type { BoxRef } from '../model.ts';
import * as words from '../vocabulary.ts';

/** A list item with a checkbox. */
export interface Box {
  line: Line;
  /** The number of its last line, which takes in whatever is nested in it. */
  end: number;
  /** The id as it is written, such as `T001` or `2.1`. */
  id: string | null;
  /** The rest of its first line. */
  title: string;
  /** An item that is struck through counts as ticked too. */
  ticked: boolean;
  /** The box is written `[ ]*`, which marks an optional item. */
  starred: boolean;
  indent: number;
  /** The box that this one is nested in, or that its number belongs under, as 2.1 does under 2. */
  parent: Box | null;
  children: Box[];
  section: Section | null;
  /** The nearest heading or label above it, in lower case. */
  subject: string;
}

const BOX =
  /^([ \t]*)(?:[-*+]|(\d{1,4})[.)])[ \t]+[[［]([ xXｘ✓✔~/>-]?)[\]］](\\?\*(?!\*))?(?:[ \t]+|(?![(:[\]]))(?=\S)/;
/** An item is struck through if its id or all of its words are. "~~Redis~~ Valkey set-up" is only corrected. */
const STRUCK = new RegExp(`^~~(?:${CODE}|\\d+\\.)|^(?:[\\w.]{1,12} )?~~[^~]+~~(?:$| ?[—–(-])`);
const NUMBER = '\\d{1,3}(?:\\.\\d{1,3}){0,4}[a-z]?';
const AFTER_ID = '(?:[ \\t]*[:：—–][ \\t]*|[.)]?[ \\t]+(?:- )?|[.．、](?!\\d))';
const ITEM_ID = new RegExp(
  `^(?:\\[(${CODE})\\]|(${CODE})|(?:[Ss]ub-?)?(?:Task|TASK|${words.TASK}) ?(${CODE}|${NUMBER})|(?!\\d+[a-z]?[ \\t—–])(${NUMBER}))${AFTER_ID}`,
);
/** Boxes that are nested deeper become children of the box at this depth, so that walking up from a box stays cheap. */
const MAX_DEPTH = 8;

export function findBoxes(lines: readonly Line[], sections = findSections(lines)): Box[] {
  const boxes: Box[] = [];
  const numbered = new Map<string, Box>();
  let nest: Box[] = [];
  let section: Section | null = null;
  let subject = '';
  let previous: Line | undefined;
  for (const line of lines) {
    if (isBlank(line)) continue;
    if (line.heading) section = sections.get(line) ?? null;
    const box = line.fenced ? null : boxOf(line, section, subject);
    if (!box && !line.fenced) subject = subjectOf(line) ?? subject;
    if (nest.length > 0 && !line.fenced) {
      // Prose right under an item goes on with it, indented or not.
      const isWrapped = previous?.number === line.number - 1 && !box && /^[^\s#*+>|-]/.test(line.text);
      const indent = line.heading || isRule(line) ? -1 : columnOf(line.text);
      if (!isWrapped) nest = nest.filter((outer) => outer.indent + 1 < indent);
    }
    for (const outer of nest) outer.end = line.number;
    previous = line;
    if (!box) continue;
    const byNumber = box.id?.includes('.') ? numbered.get(box.id.slice(0, box.id.lastIndexOf('.'))) : undefined;
    box.parent = nest.at(-1) ?? (byNumber?.section === section && !box.id?.endsWith('.0') ? byNumber : null);
    box.parent?.children.push(box);
    if (box.id) numbered.set(box.id.replace(/\.0$/, ''), box);
    if (nest.length < MAX_DEPTH) nest.push(box);
    boxes.push(box);
  }
  return boxes;
}

/** For each box, a reference that finds it by its words and not by its line. */
export function boxRefsOf(boxes: readonly Box[]): Map<Box, BoxRef> {
  const titles = new Map<string, number>();
  const seen = new Map<string, number>();
  const places = new Map<Section | Box, string>();
  // Only letters count, so that a renumbered heading, or one that gained a tick, is the same place.
  const placeOf = (within: Section | Box | null): string => {
    if (!within) return '';
    const known = places.get(within);
    if (known !== undefined) return known;
    const [outer, text] =
      'level' in within ? [within.parent, within.text] : [within.parent ?? within.section, within.title];
    const letters = text.slice(0, 100).replace(/\P{L}+/gu, '');
    const place = 'level' in within && isTitle(within) ? '' : `${placeOf(outer)}/${letters.toLowerCase()}`;
    places.set(within, place);
    return place;
  };
  const refs = new Map<Box, BoxRef>();
  for (const box of boxes) {
    const title = box.title.replace(/\s{2,}|\t/g, ' ');
    const place = placeOf(box.parent ?? box.section);
    const occurrence = seen.get(`${place}\n${title}`) ?? 0;
    seen.set(`${place}\n${title}`, occurrence + 1);
    titles.set(title, (titles.get(title) ?? 0) + 1);
    refs.set(box, { id: box.id, title, place, occurrence, isUnique: false });
  }
  for (const ref of refs.values()) ref.isUnique = titles.get(ref.title) === 1;
  return refs;
}

/** Whether the box is numbered "2." or "2.0", as the head of a group is. */
export function hasTopNumber({ id }: Box): boolean {
  return /^\d+(?:\.0)?$/.test(id ?? '');
}

export function topOf(box: Box): Box {
  return box.parent ? topOf(box.parent) : box;
}

/** The box, and all that are under it. */
export function withDescendants(box: Box): Box[] {
  return [box, ...box.children.flatMap(withDescendants)];
}

function boxOf(line: Line, section: Section | null, subject: string): Box | null {
  const match = line.text.length < 5 ? null : BOX.exec(line.text);
  if (!match) return null;
  const rest = line.text.slice(match[0].length);
  const { id, title, starred } = splitId(rest);
  return {
    line,
    end: line.number,
    id: id ?? match[2] ?? null,
    title,
    ticked: /[xXｘ✓✔]/.test(match[3] ?? '') || STRUCK.test(rest) || isDropped(rest),
    starred: starred || match[4] !== undefined,
    indent: columnOf(line.text),
    parent: null,
    children: [],
    section,
    subject,
  };
}

function splitId(text: string): { id: string | null; title: string; starred: boolean } {
  const wrapper = /^(?:\*\*|__|`|~~)/.exec(text)?.[0];
  const unwrapped = wrapper ? text.slice(wrapper.length).replace(wrapper, '') : text;
  const plain = unwrapped.replace(/^(T?[\d.]{1,12})\\?\* /, '$1 ');
  const match = ITEM_ID.exec(plain);
  if (!match) return { id: null, title: text, starred: false };
  const id = match[1] ?? match[2] ?? match[3] ?? match[4] ?? null;
  return { id, title: plain.slice(match[0].length), starred: plain !== unwrapped };
}

function columnOf(text: string): number {
  let column = 0;
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) column += text[at] === '\t' ? 4 - (column % 4) : 1;
  return column;
}
