import { posix } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import type { Group } from '../../../plan/model.ts';
import type { Fields } from '../editing/fields.ts';
import { FrontMatter } from '../editing/front-matter.ts';
import { type Line, linesOf, textOf, withoutMarkup } from '../editing/markdown-lines.ts';
import { type Row, rowsIn } from './task-table.ts';

const PHASE = /^phase ?(\d+(?:\.\d+)*[a-z]?)\b[ :：.)–—-]*(.*)/i;
const TASKS = /^tasks\b/i;

/** A plan that names its tasks in tables, a table a phase, and keeps their text elsewhere. */
export interface PlanIndex {
  name: string;
  topic: string;
  fields: Fields;
  lines: Line[];
  header: Line[];
  closing: Line[];
  /** `openBoxes` are the offsets in the file of the marks of the unticked acceptance boxes. */
  phases: (Group & { openBoxes: number[] })[];
  rows: IndexRow[];
}

export interface IndexRow extends Row {
  /** Index into `phases`. */
  phase: number | null;
}

export function readIndex(name: string, text: string): PlanIndex {
  const { fields, bodyStart } = new FrontMatter(name, text);
  const lines = linesOf(text, bodyStart);
  const phases: { head: Line; id: string; title: string; lines: Line[] }[] = [];
  const rows: IndexRow[] = [];
  let [first, last] = [lines.length + 1, lines.length];
  let phaseLevel = 0;
  for (const { head, lines: under } of sectionsOf(lines)) {
    const { level = 0, text: heading = '' } = head.heading ?? {};
    const [, id, title = ''] = PHASE.exec(heading) ?? [];
    const opensPhase = id !== undefined && (phaseLevel === 0 || level <= phaseLevel);
    const isTasks = TASKS.test(heading) || /^tasks:?$/i.test(title);
    if (opensPhase) phases.push({ head, id, title, lines: [] });
    if (opensPhase || (level <= phaseLevel && !isTasks)) phaseLevel = opensPhase ? level : 0;
    const phase = phaseLevel > 0 ? phases.at(-1) : undefined;
    if (!phase && !isTasks) continue;
    const found = rowsIn(under, name, isTasks);
    if (!phase && found.length === 0) continue;
    for (const row of found) rows.push({ ...row, phase: phase ? phases.length - 1 : null });
    if (phase) phase.lines = phase.lines.concat(opensPhase || isTasks ? [] : head, under);
    [first, last] = [Math.min(first, head.number), (under.at(-1) ?? head).number];
  }
  refuseRepeats(name, rows);
  const rowLines = new Set(rows.map(({ line }) => line));
  return {
    name,
    topic: fields.text('topic') ?? topicOf(name),
    fields,
    lines,
    header: lines.slice(0, first - 1),
    closing: lines.slice(last),
    phases: phases.map(({ head, id, title, lines: own }) => ({
      kind: 'phase',
      id,
      title,
      line: head.number,
      prTitle: null,
      preamble: textOf(withoutTables(own, rowLines)),
      openBoxes: openBoxesOf(own),
    })),
    rows,
  };
}

function topicOf(name: string): string {
  const { dir, name: stem } = posix.parse(name);
  return (stem === 'plan' && posix.basename(dir)) || stem;
}

/** Each heading, with the lines up to the next one. */
function sectionsOf(lines: readonly Line[]) {
  const sections: { head: Line; lines: Line[] }[] = [];
  for (const line of lines) {
    if (line.heading) sections.push({ head: line, lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections;
}

/** Leaves out the rows of tasks, and the two lines that head them. */
function withoutTables(lines: readonly Line[], rowLines: ReadonlySet<number>): Line[] {
  return lines.filter(({ number, text }) => !text.includes('|') || ![0, 1, 2].some((n) => rowLines.has(number + n)));
}

function openBoxesOf(lines: readonly Line[]): number[] {
  let isAcceptance = false;
  return lines.flatMap(({ text, offset, heading, isLiteral }) => {
    if (isLiteral) return [];
    const label = heading?.text ?? (/^\s*(?:\*\*|acceptance\b)/i.test(text) ? withoutMarkup(text) : null);
    if (label !== null) isAcceptance = /^acceptance\b/i.test(label);
    const opening = /^\s*(?:[-*+]|\d+[.)])\s+\[(?=\s\])/.exec(text)?.[0];
    return isAcceptance && opening ? [offset + opening.length] : [];
  });
}

function refuseRepeats(name: string, rows: readonly Row[]): void {
  const seen = new Map<string, number>();
  for (const { id, line } of rows) {
    const earlier = seen.get(id.toLowerCase());
    if (earlier) {
      throw new KliqueError(`${name}:${line}: ${id} is also the id on line ${earlier}.`, 'Give each task its own id.');
    }
    seen.set(id.toLowerCase(), line);
  }
}
