import type { Reading } from '../../server/routes.ts';

export const BOX_HEIGHT = 44;
const MIN_BOX_WIDTH = 150;
const MAX_BOX_WIDTH = 260;
const GAP = 10;
const ROUND_GAP = 34;

interface Point {
  x: number;
  y: number;
}

/** Rounds go down the page, which can be any length, and a round wraps at the width that there is. */
export function layOut(graph: Reading<'run'>['graph'], width: number) {
  const rounds: string[][] = [];
  for (const { key, round } of graph) {
    rounds[round] ??= [];
    rounds[round].push(key);
  }
  const widest = rounds.reduce((most, keys) => Math.max(most, keys.length), 1);
  const columns = Math.min(widest, Math.max(1, Math.floor((width + GAP) / (MIN_BOX_WIDTH + GAP))));
  const boxWidth = Math.min(MAX_BOX_WIDTH, (width + GAP) / columns - GAP);
  const places = new Map<string, Point>();
  let top = 0;
  for (const keys of rounds.filter(Boolean)) {
    const left = (width + GAP - Math.min(columns, keys.length) * (boxWidth + GAP)) / 2;
    for (const [index, key] of keys.entries()) {
      const [row, column] = [Math.floor(index / columns), index % columns];
      places.set(key, { x: left + column * (boxWidth + GAP), y: top + row * (BOX_HEIGHT + GAP) });
    }
    top += Math.ceil(keys.length / columns) * (BOX_HEIGHT + GAP) - GAP + ROUND_GAP;
  }
  return { places, boxWidth, height: Math.max(0, top - ROUND_GAP), wraps: widest > columns };
}

/** A curve from the foot of one box to the head of another. One that would hide behind the boxes between bows out. */
export function curve(from: Point, to: Point, boxWidth: number): string {
  const [x1, y1, x2, y2] = [from.x + boxWidth / 2, from.y + BOX_HEIGHT, to.x + boxWidth / 2, to.y];
  const bow = x1 === x2 && y2 - y1 > ROUND_GAP ? boxWidth * 0.8 : 0;
  const bend = ROUND_GAP * 0.7;
  return `M${x1} ${y1}C${x1 + bow} ${y1 + bend} ${x2 + bow} ${y2 - bend} ${x2} ${y2}`;
}

/** The index of the box that an arrow key leads to, or null for any other key. The boxes are in reading order. */
export function neighbour(boxes: readonly Point[], index: number, key: string): number | null {
  if (key === 'ArrowLeft' || key === 'ArrowRight') return index + (key === 'ArrowLeft' ? -1 : 1);
  const own = boxes[index];
  if (!own || (key !== 'ArrowUp' && key !== 'ArrowDown')) return null;
  const line = key === 'ArrowUp' ? boxes.findLast(({ y }) => y < own.y) : boxes.find(({ y }) => y > own.y);
  const distances = boxes.map(({ x, y }) => (y === line?.y ? Math.abs(x - own.x) : Infinity));
  return line ? distances.indexOf(Math.min(...distances)) : index;
}
