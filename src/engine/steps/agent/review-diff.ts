import { closeSync, createReadStream, openSync, writeFileSync } from 'node:fs';
import { type Claim, isGenerated, shareBudget } from '../../../briefs/diff-budget.ts';
import type { Excerpt } from '../../../briefs/input.ts';
import { code } from '../../../briefs/markdown.ts';
import { maskSecrets } from '../../../secrets/mask.ts';
import type { Content } from '../../../system/git/diff/content.ts';
import { type PatchedFile, readPatch } from '../../../system/git/diff/patch.ts';
import type { Git } from '../../../system/git/git.ts';
import { type Line, linesOf } from '../../../system/stream.ts';
import { oneLine, printable } from '../../../text/printable.ts';
import { bullets, count } from '../../../text/words.ts';

const DIFF_BYTES = 60_000;
const LIST_BYTES = 15_000;
/** Lines are cut to this in a file that does not fit, so that one line cannot take the file's whole share. */
const LINE_BYTES = 1000;
const CUT = '[cut]\n';

const UNSHOWN: Record<Exclude<Content, 'text'>, string> = {
  binary: 'binary',
  encrypted: 'encrypted by git-crypt',
  pointer: 'stored by Git LFS',
  huge: 'too large to compare',
};

/** Where a file's patch lies in the whole diff. Its `need` is the share that it would take in a brief. */
interface Span extends Claim {
  file: PatchedFile;
  start: number;
  end: number;
  /** For its added and removed lines, whether they end in CRLF. With both kinds, that may be the very change. */
  endings: Set<boolean>;
}

/**
 * Writes the whole diff to `path`, with its credentials masked. Returns what fits in a brief, and names each file that this does not show in full.
 * `planned` has the files that the task lists.
 */
export async function writeReviewDiff(
  git: Git,
  from: string,
  to: string,
  path: string,
  planned: readonly string[],
  budgetBytes = DIFF_BYTES,
): Promise<Excerpt> {
  const spans = await writePatch(git, from, to, path, new Set(planned));
  const shares = shareBudget(spans, budgetBytes);
  const texts: string[] = [];
  const missing: (Claim & { note: string })[] = [];
  for (const span of spans.toSorted((a, b) => Number(isGenerated(a.path)) - Number(isGenerated(b.path)))) {
    const share = shares.get(span) ?? 0;
    const text = share > 0 ? await readSpan(path, span, share) : '';
    texts.push(text);
    const note = noteOn(span.file, share < span.need && (text ? 'shown in part' : 'not shown'));
    if (note) missing.push({ path: span.path, kind: span.kind, need: note.length, note });
  }
  const listed = shareBudget(missing, Math.min(LIST_BYTES, budgetBytes));
  const notes = missing.filter((entry) => listed.has(entry)).map(({ note }) => note);
  if (notes.length < missing.length) {
    writeFileSync(`${path}.files`, `${bullets(missing.map(({ note }) => note))}\n`);
    notes.push(`${count(missing.length - notes.length, 'more file')}, each named in ${path}.files`);
  }
  const isWhole = spans.every((span) => shares.get(span) === span.need);
  return { text: texts.join(''), path, isWhole, missing: notes };
}

async function writePatch(git: Git, from: string, to: string, path: string, planned: Set<string>): Promise<Span[]> {
  const spans: Span[] = [];
  const output = openSync(path, 'w');
  try {
    for await (const { file, lines } of readPatch(git, from, to)) {
      const last = spans.at(-1);
      const start = last?.end ?? 0;
      const kind = `${file.change} ${planned.has(file.path)}`;
      const span: Span =
        last?.file === file ? last : { file, path: file.path, kind, start, end: start, need: 0, endings: new Set() };
      if (span !== last) spans.push(span);
      const text = maskedText(lines, file.path);
      writeFileSync(output, text, 'latin1');
      for (const [line] of text.matchAll(/(?<![^\n])(?!--- |\+\+\+ )[+-][^\n]*\n(?!\\)/g))
        span.endings.add(line.endsWith('\r\n'));
      span.end += text.length;
      span.need += costOf(text);
    }
  } finally {
    closeSync(output);
  }
  return spans;
}

/** Lines in UTF-16 that hold a credential lose their NULs, which would hide it from the mask and from nobody else. */
function maskedText(lines: readonly Line[], path: string): string {
  const text = lines.map((line) => line.text).join('');
  const bare = text.replaceAll('\0', '');
  const masked = maskSecrets(bare, path);
  return masked === bare ? text : masked;
}

/** A control character is spelt out in four. */
function costOf(text: string): number {
  return text.length + 3 * (text.match(/[^\t\n\r -\xff]/g)?.length ?? 0);
}

async function readSpan(path: string, { start, end, need, endings }: Span, share: number): Promise<string> {
  const isCut = share < need;
  let [excerpt, budget] = ['', share];
  for await (const lines of linesOf(createReadStream(path, { start, end: end - 1 }))) {
    for (const { text } of lines.filter(({ isStart }) => isStart)) {
      const line = isCut && text.length > LINE_BYTES ? text.slice(0, LINE_BYTES) + CUT : text;
      budget -= costOf(line);
      if (budget < 0) return excerpt + CUT;
      excerpt += readable(endings.size > 1 ? line.replace(/\r\n$/, '\\r\n') : line);
    }
  }
  return excerpt;
}

/** In UTF-16 every other byte is a NUL, and spelling those out would bury the words. */
function readable(line: string): string {
  const bare = line.replaceAll('\0', '');
  return printable(Buffer.from(bare.length * 3 < line.length * 2 ? bare : line, 'latin1').toString());
}

function noteOn({ path, change, content, bytes, added, removed }: PatchedFile, cut: string | false): string | null {
  const name = `${code(oneLine(path))}${change === 'D' ? ' (deleted)' : ''}`;
  if (content !== 'text') return `${name}: ${UNSHOWN[content]}${content === 'pointer' ? '' : `, ${bytes} bytes`}`;
  return cut ? `${name}: +${added} -${removed}, ${cut}${isGenerated(path) ? ', looks generated' : ''}` : null;
}
