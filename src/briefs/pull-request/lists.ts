import { bullets } from '../../text/words.ts';
import { firstWithin } from '../markdown.ts';

/** A list of at most about `budget` characters, which says how much it leaves out. The lines are inert already. */
export function listWithin(lines: readonly string[], budget: number, mark?: string): string {
  const shown = firstWithin(lines, budget, (line) => line);
  const rest = lines.length - shown.length;
  return bullets(rest > 0 ? [...shown, `${rest} more, for which there is no room here`] : shown, mark);
}

export function labelled(label: string, text: string): string {
  return text && `**${label}**\n\n${text}`;
}

export function folded(label: string, text: string): string {
  return text && `<details><summary>${label}</summary>\n\n${text}\n\n</details>`;
}
