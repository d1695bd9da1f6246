import { roleOver } from '../captions.ts';
import type { Section } from '../markdown/sections.ts';
import { asTask } from './headings.ts';
import type { Stage } from './stages.ts';

const NAMES_FILE = /[\w\]]\.[a-z]{1,6}(?:`|$| [—–(-])/;
const LISTS_CHANGES = /\bchanges\b|^files to /;

/** The work of a plan that numbers nothing, and has a heading for each file to change. */
export function fileSeries(sections: readonly Section[], lastLine: number): [Stage, ...Stage[]] | null {
  const isListed = ({ parent }: Section) => {
    const over = roleOver(parent);
    return over?.role === 'work' && LISTS_CHANGES.test(over.section.name);
  };
  const files = sections.filter(({ text }) => NAMES_FILE.test(text.slice(0, 300)));
  if (!files.some(isListed)) return null;
  const stages: Stage[] = [];
  // A new file is often described before the list, as part of the design.
  for (const section of files.filter((it) => isListed(it) || (it.level > 1 && it.name.startsWith('new ')))) {
    const { line, level, parent, text, end } = section;
    if (line.number <= (stages.at(-1)?.end ?? 0)) continue;
    const task = asTask({ kind: '', id: String(stages.length + 1), title: text }, text);
    if (task) stages.push({ ...task, line, level, parent, end: Math.min(end, lastLine), word: '', optional: false });
  }
  const [first, ...rest] = stages;
  return first && rest.length > 0 ? [first, ...rest] : null;
}
