import type { Reading } from '../../../server/routes.ts';

export type ChangedFile = NonNullable<Reading<'change'>>['files'][number];
export type Side = 'old' | 'new';

export interface Line {
  kind: 'added' | 'removed' | 'kept';
  /** Its number on each side that has it. */
  old: number | null;
  new: number | null;
  text: string;
  isCut: boolean;
  hasNoNewline: boolean;
  /** The line that it replaces, or that replaces it. */
  partner: Line | null;
}

export interface Hunk {
  heading: string;
  lines: Line[];
}

export type ShownFile = ChangedFile & { hunks: Hunk[] };

/** One line, or an old line beside a new one. */
export type Row = (Line | null)[];

export function withHunks(file: ChangedFile): ShownFile {
  const hunks: Hunk[] = [];
  const cut = new Set(file.cut_lines);
  const next = { old: 0, new: 0 };
  for (const [index, text] of file.lines.entries()) {
    const start = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    const lines = hunks.at(-1)?.lines ?? [];
    if (start) {
      Object.assign(next, { old: Number(start[1]), new: Number(start[2]) });
      hunks.push({ heading: text, lines: [] });
    } else if (text.startsWith('\\')) Object.assign(lines.at(-1) ?? {}, { hasNoNewline: true });
    else {
      const kind = text.startsWith('+') ? 'added' : text.startsWith('-') ? 'removed' : 'kept';
      const numbers = { old: kind === 'added' ? null : next.old++, new: kind === 'removed' ? null : next.new++ };
      lines.push({ kind, ...numbers, text: text.slice(1), isCut: cut.has(index), hasNoNewline: false, partner: null });
    }
  }
  for (const [before, after] of hunks.flatMap(sideBySide))
    if (before && after && before !== after) [before.partner, after.partner] = [after, before];
  return { ...file, hunks };
}

export function sideBySide({ lines }: Hunk): Row[] {
  const rows: Row[] = [];
  // The first row that an added line may join.
  let open = 0;
  for (const line of lines) {
    if (line.kind === 'removed') rows.push([line, null]);
    else if (line.kind === 'kept') open = rows.push([line, line]);
    else {
      rows[open] = [rows[open]?.[0] ?? null, line];
      open++;
    }
  }
  return rows;
}

export function linesOf({ hunks }: ShownFile): Line[] {
  return hunks.flatMap(({ lines }) => lines);
}

/** A line is named by its new number, unless the change removes it. */
export function positionOf(line: Line): { side: Side; line: number } {
  return line.new === null ? { side: 'old', line: line.old ?? 0 } : { side: 'new', line: line.new };
}
