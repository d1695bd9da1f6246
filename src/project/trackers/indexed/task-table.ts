import { KliqueError } from '../../../errors.ts';
import { type Line, withoutMarkup } from '../editing/markdown-lines.ts';

export interface Row {
  id: string;
  name: string;
  edgeCases: string;
  /** Null when the row lacks the cell. */
  status: Cell | null;
  isStruck: boolean;
  needsInfo: boolean;
  line: number;
}

/** Its text lies from `start` to `end` in the file, without the padding. */
export interface Cell {
  text: string;
  start: number;
  end: number;
}

const RULE_CELL = /^:?-+:?$/;

/** The rows of the task tables in these lines. Under a Tasks heading, a table that is not one is an error. */
export function rowsIn(lines: readonly Line[], name: string, isUnderTasks: boolean): Row[] {
  const rows: Row[] = [];
  let columns: string[] | null = null;
  for (const [index, line] of lines.entries()) {
    // A blank line or a note between rows must not hide the rest.
    const isRow = line.text.trimStart().startsWith('|') || lines[index - 1]?.text.includes('|');
    if (line.isLiteral || !line.text.includes('|') || isRule(line)) continue;
    const cells = cellsOf(line);
    const titles = cells.map(({ text }) => columnOf(text));
    const isTaskHeader = titles.includes('id') && titles.includes('name');
    if (isTaskHeader || isRule(lines[index + 1])) {
      if (!isTaskHeader && isUnderTasks && rows.length === 0) {
        const cause = `${name}:${line.number}: this table of tasks has no ${titles.includes('id') ? 'Name' : 'ID'} column.`;
        throw new KliqueError(cause, 'Its columns are ID, Name, Edge Cases and Status.');
      }
      columns = isTaskHeader ? titles : null;
    } else if (columns && isRow && cells.some(({ text }) => text)) {
      rows.push(rowOf(line, cells, columns, name));
    }
  }
  return rows;
}

function rowOf(line: Line, cells: Cell[], columns: string[], name: string): Row {
  const cell = (column: string) => cells[columns.indexOf(column)];
  const id = withoutMarkup(cell('id')?.text ?? '');
  if (!id) throw new KliqueError(`${name}:${line.number}: this task has no id.`, 'Fill in its ID, or remove the row.');
  // A | in the free text before the status makes more cells than columns.
  const extra = columns.at(-1) === 'status' ? Math.max(cells.length - columns.length, 0) : 0;
  const edges = columns.indexOf('edge cases');
  const edgeCells = edges < 0 ? [] : cells.slice(edges, edges + 1 + extra);
  return {
    id,
    name: (cell('name')?.text ?? '').replaceAll('\\|', '|'),
    edgeCases: edgeCells.map(({ text }) => text.replaceAll('\\|', '|')).join('|'),
    status: cells[columns.indexOf('status') + extra] ?? null,
    isStruck: cell('id')?.text.startsWith('~~') ?? false,
    needsInfo: /\[needs[- _]info\\?\]/i.test(line.text),
    line: line.number,
  };
}

function columnOf(title: string): string {
  const word = withoutMarkup(title).toLowerCase();
  if (/^(?:task |internal )?id$/.test(word)) return 'id';
  return /^(?:(?:task )?(?:name|title)|task)$/.test(word) ? 'name' : word;
}

function isRule(line: Line | undefined): boolean {
  const cells = line?.text.includes('|') ? cellsOf(line) : [];
  return cells.length > 0 && cells.every(({ text }) => RULE_CELL.test(text));
}

function cellsOf({ text, offset }: Line): Cell[] {
  let at = offset;
  const cells = text.split(/(?<!\\)\|/).map((padded) => {
    const content = padded.trim();
    const start = at + (content ? padded.indexOf(content) : Math.min(padded.length, 1));
    at += padded.length + 1;
    return { text: content, start, end: start + content.length };
  });
  return cells.slice(cells[0]?.text ? 0 : 1, cells.at(-1)?.text ? undefined : -1);
}
