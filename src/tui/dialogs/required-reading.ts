import { count } from '../../text/words.ts';

/**
 * Tells whether every line of a text has been on the screen, for a dialog whose answer agrees to that text.
 * A line may take several rows, and counts once all of them have been drawn at one width.
 */
export class RequiredReading {
  private lines: readonly string[] = [];
  private readonly unseenLines = new Set<number>();
  private seenRows = new Set<number>();
  /** The line that each row belongs to. */
  private owners: number[] = [];
  private width = 0;

  /** Another text has to be read from its start. */
  require(text: string): void {
    if (text === this.lines.join('\n')) return;
    [this.lines, this.owners, this.width] = [text ? text.split('\n') : [], [], 0];
    this.unseenLines.clear();
    for (const [index, line] of this.lines.entries()) if (line.trim()) this.unseenLines.add(index);
  }

  /** The text as rows. `wrapLine` lays out one line. */
  layOut(width: number, wrapLine: (line: string, index: number) => string[]): string[] {
    const rows = this.lines.map(wrapLine);
    if (width !== this.width) [this.width, this.seenRows] = [width, new Set()];
    this.owners = rows.flatMap((own, index) => own.map(() => index));
    return rows.flat();
  }

  /** Call it only for rows that are drawn: keys that come in a burst scroll with no frame between them. */
  noteShown(top: number, amount: number): void {
    for (let row = top; row < top + amount; row++) this.seenRows.add(row);
    const unfinished = new Set(this.unseenRows.map((row) => this.owners[row]));
    for (const line of this.unseenLines) if (!unfinished.has(line)) this.unseenLines.delete(line);
  }

  get isDone(): boolean {
    return this.unseenLines.size === 0;
  }

  get firstUnseenRow(): number {
    return this.unseenRows[0] ?? 0;
  }

  /** Says how much is left, and which key leads there from the rows in view. */
  hint(top: number): string {
    return `${count(this.unseenRows.length, 'line')} not shown yet: ${this.firstUnseenRow < top ? 'PgUp' : 'PgDn'}`;
  }

  private get unseenRows(): number[] {
    return this.owners.flatMap((line, row) => (this.unseenLines.has(line) && !this.seenRows.has(row) ? row : []));
  }
}
