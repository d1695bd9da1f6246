import { oneLine } from '../../text/printable.ts';
import { fitPlain, wrap } from '../frame.ts';
import type { Size } from '../tabs/tab.ts';
import { bold, dim } from '../theme.ts';

/** The least of a change that a gate's first page shows. */
const CHANGE_ROWS = 6;
/** An alert's own paragraphs are indented. */
const PARAGRAPH_BREAK = /\n\n(?=\S)/;

/** A list's items stay with its heading. */
const FACT_BREAK = /\n(?![-\s])/;

interface Gate {
  text: string;
  /** The whole text, laid out. */
  rows: string[];
  hasAlerts: boolean;
}

/**
 * A gate's text and its change. If the text would push the change off the first page, only the heading and the alerts
 * stay whole there. The other facts get a row each while there is room, and the whole text follows the change.
 */
export function gateRows({ text, rows, hasAlerts }: Gate, change: string[], { width, height }: Size): string[] {
  const room = height - Math.min(change.length, CHANGE_ROWS);
  if (rows.length <= room) return [...rows, ...(rows.length < room ? [''] : []), ...change];
  const [heading = '', ...paragraphs] = text.split(PARAGRAPH_BREAK);
  const alerts = paragraphs.splice(0, hasAlerts ? 1 : 0);
  const lead = [...wrap(heading, width, bold), ...alerts.flatMap((list) => wrap(list, width))];
  const whole = paragraphs.flatMap((paragraph) => wrap(paragraph, width));
  if (lead.length + whole.length <= room) return [...lead, ...whole, ...change];
  const facts = paragraphs.flatMap((paragraph) => paragraph.split(FACT_BREAK));
  const brief = facts.slice(0, Math.max(0, room - lead.length - 1)).map((fact) => fitPlain(oneLine(fact), width));
  return [...lead, ...brief, dim('The whole text follows the change. End goes there.'), ...change, '', ...rows];
}
