import type { Line } from '../markdown/lines.ts';
import { type ReviewKind, type Warning, warningAt } from '../model.ts';

const CHOICES = new Map<string, ReviewKind[]>([
  ['none', []],
  ['spec', ['spec']],
  ['quality', ['quality']],
  ['combined', ['combined']],
  ['quality spec', ['spec', 'quality']],
]);

/** What a task's `**Reviews:**` line asks for. Null when it has none that can be read. */
export function readReviews(lines: readonly Line[], warnings: Warning[]): ReviewKind[] | null {
  // The label must be bold and at the margin, so that a list item about a shop's reviews is not taken for it.
  const line = lines.find(({ fenced, label, text }) => !fenced && label?.name === 'reviews' && text.startsWith('**'));
  if (!line?.label) return null;
  const words = (line.label.rest.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => word !== 'and');
  const depth = CHOICES.get(words.sort().join(' '));
  if (depth) return [...depth];
  const message = 'This "Reviews" line names no review, so its task gets those of the config.';
  warnings.push(warningAt(line.number, message, 'Write none, spec, quality, combined, or "spec, quality".'));
  return null;
}
