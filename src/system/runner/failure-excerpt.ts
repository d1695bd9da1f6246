import { clip } from '../../text/words.ts';
import { isForeignFrame, kindOfLine, type LineKind } from './failure-lines.ts';
import { linesOfLog } from './log-lines.ts';

interface Line {
  number: number;
  text: string;
  kind: LineKind;
}

/** The most lines that an excerpt can have, and so that are held for each use. */
const MAX_LINES = 400;
const MAX_LINE_LENGTH = 300;
const CLOSING_LINES = 10;
const LINES_BEFORE = 3;
const LINES_AFTER = 40;
const ERRORS_PER_FAILURE = 3;
/** Room for one note of a gap. */
const GAP_BYTES = 44;

/**
 * The lines of a failed command's log that say what failed: the failures' names, their details and the closing summary.
 * Where no line looks like a failure, it is the log's end.
 */
export function failureExcerpt(
  logPath: string,
  maxBytes: number,
  maxLines = MAX_LINES,
): { text: string; isWhole: boolean } {
  const { whole, end, findings } = scan(logPath, maxBytes, maxLines);
  if (whole) return { text: whole.join('\n').replace(/^\n+/, '').trimEnd(), isWhole: true };

  const excerpt = new Excerpt(maxBytes, maxLines);
  const backwards = end.toReversed();
  const total = backwards[0]?.number ?? 0;
  const found = findings.find(({ names }) => names.length > 0);
  if (found) {
    const lastTest = backwards.findIndex(({ kind }, index) => kind === 'unrelated' || index === CLOSING_LINES);
    const closing = lastTest < 0 ? backwards : backwards.slice(0, lastTest);
    excerpt.take(found.names.slice(0, 1), 1);
    excerpt.take(closing, 0.3);
    // The names come before any details, so that one long dump cannot hide the other failures.
    excerpt.take(found.names, 0.35);
    excerpt.take(found.details(), 1);
    excerpt.take([...found.names, ...closing], 1);
  }
  // A guess from a line's words may be wrong, and then the cause is likely at the end.
  if (found?.kind !== 'failure') excerpt.take(backwards, 1);
  return { text: excerpt.render(total), isWhole: false };
}

/** `whole` is null for a log that does not fit. The surest findings come first. */
function scan(logPath: string, maxBytes: number, maxLines: number) {
  const findings = (['failure', 'error', 'mention'] as const).map((kind) => new Findings(kind));
  const [start, end]: [string[], Line[]] = [[], []];
  const maxLength = Math.min(MAX_LINE_LENGTH, Math.ceil(maxBytes / 10));
  let [number, bytes] = [0, 0];
  for (const raw of linesOfLog(logPath)) {
    number++;
    if (bytes <= maxBytes) {
      bytes += Buffer.byteLength(raw) + 1;
      start.push(raw);
    }
    const line = { number, text: clip(raw, maxLength), kind: kindOfLine(clip(raw, MAX_LINE_LENGTH)) };
    for (const some of findings) {
      some.see(line, end);
      if (some.names.length > 0) break;
    }
    if (end.push(line) > 2 * MAX_LINES) end.splice(0, MAX_LINES);
  }
  return { whole: bytes <= maxBytes && number <= maxLines ? start : null, end, findings };
}

/** The lines of one kind, and those around them. */
class Findings {
  readonly names: Line[] = [];
  /** The nearer that a line is to a name or an error, and the earlier that its failure is, the lower is its rank. */
  private readonly ranked: { line: Line; rank: number }[] = [];
  private open: { name: Line; distance: number; errors: number; hasDetails: boolean } | null = null;
  private detailed = 0;

  constructor(readonly kind: LineKind) {}

  see(line: Line, earlier: readonly Line[]): void {
    if (this.names.length >= MAX_LINES && this.detailed >= MAX_LINES / 10) return;
    if (line.kind === this.kind) {
      this.open = { name: line, distance: 0, errors: 0, hasDetails: false };
      if (this.names.length >= MAX_LINES) return;
      this.names.push(line);
      const before = earlier.slice(-LINES_BEFORE);
      const from = before.findLastIndex(({ kind, text }) => kind === 'unrelated' || kind === this.kind || !text) + 1;
      for (const one of before.slice(from))
        this.ranked.push({ line: one, rank: 4 * (line.number - one.number) * (this.detailed + 1) });
    } else if (line.kind === 'unrelated') this.open = null;
    else this.seeDetail(line);
  }

  details(): Line[] {
    return this.ranked.toSorted((a, b) => a.rank - b.rank).map(({ line }) => line);
  }

  private seeDetail(line: Line): void {
    const { open } = this;
    if (!open) return;
    const add = (one: Line, distance: number) => this.ranked.push({ line: one, rank: distance * this.detailed });
    if (!open.hasDetails) {
      // Many runners list the failures' names first, and explain them further down.
      open.hasDetails = true;
      this.detailed++;
      add(open.name, 1);
    }
    if (line.kind === 'error' && open.errors++ < ERRORS_PER_FAILURE) open.distance = 0;
    if (isForeignFrame(line.text)) open.distance = LINES_AFTER;
    if (++open.distance <= LINES_AFTER) add(line, open.distance);
  }
}

/** The lines that have been chosen, within the limits. */
class Excerpt {
  private readonly chosen = new Map<number, string>();
  private bytes = GAP_BYTES;

  constructor(
    private readonly maxBytes: number,
    private readonly maxLines: number,
  ) {}

  /** Takes lines in turn, until they have used this share of the limits. */
  take(lines: readonly Line[], share: number): void {
    const { chosen } = this;
    const maxBytes = Math.min(this.maxBytes, this.bytes + share * this.maxBytes);
    const maxLines = Math.min(this.maxLines, chosen.size + share * this.maxLines);
    for (const { number, text } of lines) {
      if (chosen.has(number)) continue;
      const newGaps = 1 - Number(chosen.has(number - 1)) - Number(chosen.has(number + 1));
      const bytes = this.bytes + Buffer.byteLength(text) + 1 + newGaps * GAP_BYTES;
      if (bytes > maxBytes || chosen.size >= maxLines) return;
      chosen.set(number, text);
      this.bytes = bytes;
    }
  }

  render(total: number): string {
    const lines: string[] = [];
    let next = 1;
    const noteGap = (last: number) => {
      if (last >= next) lines.push(`[… ${last > next ? `lines ${next}-${last}` : `line ${last}`} left out …]`);
    };
    for (const [number, text] of [...this.chosen].sort(([a], [b]) => a - b)) {
      noteGap(number - 1);
      lines.push(text);
      next = number + 1;
    }
    noteGap(total);
    return lines.join('\n').trimEnd();
  }
}
