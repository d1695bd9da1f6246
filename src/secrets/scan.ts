import { findSecrets, MAX_SECRET_LENGTH } from './find.ts';
import { remember } from './mask.ts';

// Finds the credentials in a file of any size and encoding, one window at a time.

const WINDOW_LENGTH = 2 ** 20;

/** A value that is a credential wherever it stands, whatever its shape. */
export interface Known {
  kind: string;
  value: string;
}

interface Sighting extends Known {
  line: number;
}

/** `pieces` are the file's bytes, in latin1. */
export async function scanFile(
  path: string,
  pieces: AsyncIterable<string> | Iterable<string>,
  known: readonly Known[] = [],
): Promise<Sighting[]> {
  const sightings = new Map<string, Sighting>();
  let [window, firstLine] = ['', 1];

  /** Takes the credentials that start before `cut`, and keeps the text after it for the next window. */
  const scanUpTo = (cut: number) => {
    const [text, head] = [fromUtf16(window), fromUtf16(window.slice(0, cut))];
    let [line, counted] = [firstLine, 0];
    const pasted = known.map((one) => ({ ...one, start: text.indexOf(one.value) }));
    const all = [...findSecrets(text, path), ...pasted].filter(({ start }) => start >= 0 && start <= head.length);
    for (const { kind, value, start } of all.sort((a, b) => a.start - b.start)) {
      line += countLineEnds(text.slice(counted, start));
      counted = start;
      // A slice would keep its whole window in memory.
      const copy = Buffer.from(value, 'latin1').toString('latin1');
      if (!sightings.has(copy)) sightings.set(copy, { kind, value: copy, line });
      remember(copy);
    }
    firstLine += countLineEnds(head);
    window = window.slice(cut);
  };

  for await (const piece of pieces) {
    window += piece;
    if (window.length < WINDOW_LENGTH) continue;
    const latest = window.length - 2 * MAX_SECRET_LENGTH;
    const lineStart = window.lastIndexOf('\n', latest) + 1;
    scanUpTo(lineStart > latest / 2 ? lineStart : latest);
  }
  scanUpTo(window.length);
  return [...sightings.values()];
}

/** In UTF-16 a NUL stands beside each ASCII character. Other NULs stay, since they part the texts in a binary file. */
function fromUtf16(text: string): string {
  return text.includes('\0') ? text.replace(/(?<=\0[^\0])\0|\0(?=[^\0]\0)/g, '') : text;
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
