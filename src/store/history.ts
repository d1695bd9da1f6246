import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { parseWithSchema } from '../system/files.ts';
import { type Entry, entrySchema } from '../workflow/state/entry.ts';
import { format1Entry } from './format-1/history.ts';
import type { Home } from './home.ts';

/** A history is never rewritten, so that of a run which began in format 1 has lines of both formats. */
const storedEntry = entrySchema.or(format1Entry);

export function historyPath(home: Home, runId: string): string {
  return home.run(runId, 'history.jsonl');
}

/** Comes before the state is saved, so that whatever the state counts is on disk. */
export function appendHistory(home: Home, runId: string, entries: readonly Entry[]): void {
  if (entries.length === 0) return;
  mkdirSync(home.run(runId), { recursive: true, mode: 0o700 });
  // The leading line end closes a line that a crash cut short.
  appendFileSync(historyPath(home, runId), `\n${entries.map((entry) => JSON.stringify(entry)).join('\n')}\n`);
}

/** Reads a run's history as it grows. */
export class HistoryReader {
  private offset = 0;
  private readonly pending = new Map<number, Entry>();
  private readonly path: string;

  constructor(
    home: Home,
    runId: string,
    private lastSeq = 0,
  ) {
    this.path = historyPath(home, runId);
  }

  /**
   * The new entries that the saved state vouches for. An engine that died before saving leaves entries whose
   * numbers its successor uses again, and the later ones count.
   */
  upTo(savedSeq: number): Entry[] {
    for (const entry of this.readNew()) if (entry.seq > this.lastSeq) this.pending.set(entry.seq, entry);
    const ready = [...this.pending.values()].filter(({ seq }) => seq <= savedSeq).sort((a, b) => a.seq - b.seq);
    for (const { seq } of ready) this.pending.delete(seq);
    this.lastSeq = Math.max(this.lastSeq, savedSeq);
    return ready;
  }

  private readNew(): Entry[] {
    if (!existsSync(this.path)) return [];
    const file = openSync(this.path, 'r');
    const buffer = Buffer.alloc(Math.max(0, fstatSync(file).size - this.offset));
    readSync(file, buffer, 0, buffer.length, this.offset);
    closeSync(file);
    const whole = buffer.lastIndexOf('\n') + 1;
    this.offset += whole;
    // A line that a crash cut short was never counted by the state.
    const lines = buffer.toString('utf8', 0, whole).split('\n');
    return lines.flatMap((line) => parseWithSchema(line, storedEntry) ?? []);
  }
}
