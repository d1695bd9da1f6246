import type { PlanView } from '../client/views/index.ts';
import { clamp } from './frame.ts';
import type { Size } from './tabs/tab.ts';
import { visibleWidth } from './terminal-library.ts';

/** On a narrower screen, neither a title nor an agent would fit in half of it. */
const SIDE_BY_SIDE_COLUMNS = 120;
/** The borders, the marks, the task's number and a stage such as "implement (v:2)". */
const BESIDE_A_TITLE = 30;

interface Layout {
  /** The list has the top left corner. */
  list: Size;
  pane: Size & { x: number; y: number };
}

const titleWidths = new WeakMap<PlanView, number>();

/** Shares out what lies between the header and the footer. The list grows with its titles, up to half of the width. */
export function layOut({ width, height }: Size, plans: readonly PlanView[], isZoomed: boolean): Layout {
  if (isZoomed) return { list: { width: 0, height: 0 }, pane: { x: 0, y: 0, width, height } };
  if (width < SIDE_BY_SIDE_COLUMNS) {
    const y = Math.round(height * 0.4);
    return { list: { width, height: y }, pane: { x: 0, y, width, height: height - y } };
  }
  const wanted = Math.max(0, ...plans.map(widestTitle)) + BESIDE_A_TITLE;
  const x = clamp(wanted, Math.min(Math.round(width * 0.36), 64), width >> 1);
  return { list: { width: x, height }, pane: { x, y: 0, width: width - x, height } };
}

function widestTitle(plan: PlanView): number {
  const widest =
    titleWidths.get(plan) ?? plan.tasks.reduce((most, { title }) => Math.max(most, visibleWidth(title)), 0);
  titleWidths.set(plan, widest);
  return widest;
}
