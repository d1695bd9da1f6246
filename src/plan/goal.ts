import { isListItem, itemText } from './markdown/inline.ts';
import { captionOf, isBlank, isRule, type Line } from './markdown/lines.ts';
import * as words from './vocabulary.ts';

const GOAL = new RegExp(`^${words.GOAL}$`);

/** The paragraph or list after `**Goal:**`, or under a Goal heading. */
export function goalOf(header: readonly Line[]): string | null {
  const start = header.findIndex((line) => GOAL.test((line.heading ? captionOf(line) : line.label?.name) ?? ''));
  const opening = header[start];
  if (!opening) return null;
  const first = opening.label?.rest;
  const parts = first ? [first] : [];
  for (const line of header.slice(start + 1)) {
    if (isBlank(line) && parts.length === 0) continue;
    const nextField = line.label !== null && itemText(line.text).startsWith('**');
    const endsParagraph = isBlank(line) || isRule(line) || line.fenced || line.heading;
    if (endsParagraph || (nextField && (first || !isListItem(line.text)))) break;
    parts.push(line.text.trim());
  }
  return parts.join(' ') || null;
}
