import { type PatchedFile, readPatch } from '../../system/git/diff/patch.ts';
import type { Git } from '../../system/git/git.ts';
import { count } from '../../text/words.ts';

// The screen reads a change every few seconds, and holds what it shows.
const MAX_SHOWN_FILE_BYTES = 32 * 2 ** 20;
const MAX_SHOWN_BYTES = 16 * 2 ** 20;
const MAX_CHANGED_LINES = 20_000;
const MAX_SCREEN_LINES = 2000;
const MAX_LINE_BYTES = 2000;
const TOO_LONG = 'Too long to show here. klique diff prints it.';

export type Range = [from: string, to: string];
export type FileDiff = Awaited<ReturnType<typeof filesForScreen>>[number];

/** The start of one file's patch. `more` counts the lines after it. */
interface Start {
  kept: { text: string; isCut: boolean }[];
  more: number;
}

export async function filesForScreen(git: Git, range: Range) {
  const files = await readStarts(git, range, MAX_SCREEN_LINES);
  return files.map(([{ path, from, change, content, added, removed }, { kept, more }]) => {
    const lines = kept.map(({ text }) => text);
    // With no hunk, the heading's later lines say what changed, such as the mode.
    const firstHunk = lines.findIndex((line) => /^(@@|Binary )/.test(line));
    const start = Math.max(firstHunk, 1);
    const rest = more > 0 ? [`… and ${count(more, 'more line')}. klique diff prints them.`] : [];
    return {
      path: from ? `${from} → ${path}` : path,
      change,
      added,
      removed,
      isBinary: content === 'binary' || content === 'encrypted',
      /** Its hunks, or their start and a line that says so. */
      lines: content === 'huge' || added + removed > MAX_CHANGED_LINES ? [TOO_LONG] : [...lines.slice(start), ...rest],
    };
  });
}

/** Whatever is left out is counted, since a person approves on the strength of this. */
export async function filesForReview(git: Git, range: Range) {
  return (await readStarts(git, range, MAX_CHANGED_LINES)).map(([file, { kept, more }]) => {
    // A file that became a link, or the reverse, has a second heading after its first hunk.
    let isInHunk = false;
    const headings: string[] = [];
    const lines = kept.filter(({ text }) => {
      if (/^(@@|diff )/.test(text)) isInHunk = text.startsWith('@@');
      if (!isInHunk) headings.push(text);
      return isInHunk;
    });
    const mode = (label: string) =>
      new RegExp(`^(?:${label}|index \\S+) (\\d{6})$`, 'm').exec(headings.join('\n'))?.[1] ?? null;
    return {
      ...file,
      old_mode: mode('old mode|deleted file mode'),
      new_mode: mode('new mode|new file mode'),
      /** Its hunks, as git writes them. */
      lines: lines.map(({ text }) => text),
      /** The indexes of the lines whose ends are left out. */
      cut_lines: lines.flatMap(({ isCut }, index) => (isCut ? index : [])),
      more_lines: more,
    };
  });
}

async function readStarts(git: Git, range: Range, maxLinesAFile: number): Promise<[PatchedFile, Start][]> {
  const files = new Map<PatchedFile, Start>();
  let bytesLeft = MAX_SHOWN_BYTES;
  for await (const { file, lines } of readPatch(git, ...range, MAX_SHOWN_FILE_BYTES)) {
    const start = files.get(file) ?? { kept: [], more: 0 };
    files.set(file, start);
    for (const line of lines.filter(({ isStart }) => isStart)) {
      if (bytesLeft < 0 || start.kept.length >= maxLinesAFile) start.more++;
      else {
        const bytes = line.text.slice(0, MAX_LINE_BYTES + 1).replace(/\n$/, '');
        const text = Buffer.from(bytes.slice(0, MAX_LINE_BYTES), 'latin1').toString();
        start.kept.push({ text, isCut: bytes.length > MAX_LINE_BYTES });
        bytesLeft -= text.length;
      }
    }
  }
  return [...files];
}
