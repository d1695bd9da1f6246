import { type Line, linesOf, type ShownFile } from './diff/hunks.ts';

export interface Review {
  by: string;
  verdict: 'approved' | 'findings' | 'waived';
  issues: string[];
  notes: string[];
  /** The reviewer read other files than those on the page. */
  isOlder: boolean;
}

export interface Finding extends Pick<Review, 'by' | 'isOlder'> {
  kind: 'issue' | 'note';
  text: string;
  /** The first shown line that it names. */
  at: Line | null;
}

export function findingsOf({ by, isOlder, issues, notes }: Review, files: ShownFile[]): Finding[] {
  const placed = (kind: Finding['kind']) => (text: string) => ({ by, isOlder, kind, text, at: lineNamed(text, files) });
  return [...issues.map(placed('issue')), ...notes.map(placed('note'))];
}

/** Reads `path:12` and `path:12-20`. */
function lineNamed(text: string, files: ShownFile[]): Line | null {
  for (const { index, 1: first, 2: last = first } of text.matchAll(/:(\d+)(?:[-–](\d+))?/g)) {
    const file = fileEnding(text.slice(0, index), files);
    const line = (file ? linesOf(file) : []).find((one) => {
      const number = file?.change === 'D' ? one.old : one.new;
      return number !== null && number >= Number(first) && number <= Number(last);
    });
    if (line) return line;
  }
  return null;
}

/** Reviewers also write a path from the root of the disk, or only its end. An end has to fit just one file. */
function fileEnding(text: string, files: ShownFile[]): ShownFile | undefined {
  const lastWord = (words: string) =>
    words
      .slice(-4096)
      .split(/[\s`'"(<*]/)
      .at(-1) ?? '';
  const whole = files.filter(
    ({ path }) => text.endsWith(path) && /^(\[?|\.\/|\/.*\/)$/.test(lastWord(text.slice(0, -path.length))),
  );
  if (whole.length > 0) return whole.toSorted((a, b) => b.path.length - a.path.length)[0];
  const end = `/${lastWord(text)}`;
  const fitting = files.filter(({ path }) => path.endsWith(end));
  return fitting.length === 1 ? fitting[0] : undefined;
}
