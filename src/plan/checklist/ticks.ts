import { lineSeparator } from '../markdown/lines.ts';
import { scanLines } from '../markdown/scan.ts';
import type { BoxRef } from '../model.ts';
import { type Box, boxRefsOf, findBoxes, hasTopNumber, topOf } from './boxes.ts';
import { isOptional } from './items.ts';

/** Ticks these boxes in a copy of their plan, and changes nothing else. A box that the copy lacks is passed over. */
export function withTicks(text: string, wanted: readonly BoxRef[]): string {
  const numbers = new Set(linesToTick(text, wanted));
  const end = lineSeparator(text);
  return text
    .split(end)
    .map((line, index) => (numbers.has(index + 1) ? line.replace(/(?<=[[［])[^\]］]*/, 'x') : line))
    .join(end);
}

function linesToTick(text: string, wanted: readonly BoxRef[]): number[] {
  const refs = [...boxRefsOf(findBoxes(scanLines(text).lines))];
  const index = (keyOf: (ref: BoxRef) => string | null) => {
    const found = new Map<string | null, Box | null>();
    for (const [box, ref] of refs) found.set(keyOf(ref), found.has(keyOf(ref)) ? null : box);
    return found;
  };
  const exactKey = ({ place, title, occurrence }: BoxRef) => `${place}\n${title}\n${occurrence}`;
  const namedKey = ({ id, title }: BoxRef) => (id === null ? null : `${id}\n${title}`);
  const [exact, byName] = [index(exactKey), index(namedKey)];
  const [byTitle, byId] = [index(({ title }) => title), index(({ id }) => id)];
  const find = (ref: BoxRef) => {
    const namesake = ref.id === null ? null : byId.get(ref.id);
    return (
      exact.get(exactKey(ref)) ??
      (ref.id === null ? null : byName.get(namedKey(ref))) ??
      (ref.isUnique ? byTitle.get(ref.title) : null) ??
      // Agents add notes to an item. Its id alone is not enough, as items get renumbered.
      (namesake?.title.startsWith(`${ref.title} `) ? namesake : null)
    );
  };
  const done = new Set(wanted.flatMap((ref) => find(ref) ?? []));
  const isClosed = (box: Box) => box.ticked || done.has(box) || isOptional(box) || box.id === null;
  const judged = new Set<Box>();
  // The set grows as it is walked, so a grandparent gets its turn.
  for (const box of done) {
    const { parent } = box;
    if (!parent?.id || box.id === null || (isOptional(box) && !isOptional(parent))) continue;
    if (judged.has(parent) && box.children.length === 0) continue;
    judged.add(parent);
    // A box under a number such as "2." only heads a group. Any other box with boxes under it is work of its own.
    if (parent.children.every(isClosed) && hasTopNumber(topOf(parent))) done.add(parent);
  }
  return [...done].filter(({ ticked }) => !ticked).map(({ line }) => line.number);
}
