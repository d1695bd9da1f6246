import { type Line, linesOf } from '../../stream.ts';
import type { Git } from '../git.ts';
import { streamGit } from '../stream.ts';
import { type Content, contentOf } from './content.ts';
import { type Change, changesBetween, diffArguments, isAbsent, RAW, readablePath } from './diff.ts';

// git's default for core.bigFileThreshold. At twice this it cannot compare lines at all.
const MAX_FILE_BYTES = 512 * 2 ** 20;
/** A file is judged by this much of its patch. */
const SAMPLE_BYTES = 2 ** 20;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export interface PatchedFile {
  path: string;
  /** Its path before a rename. */
  from: string | null;
  change: 'A' | 'M' | 'D' | 'R';
  content: Content;
  /** The size of the file, or of what was deleted. */
  bytes: number;
  /** These two are complete once the file's last part has come. */
  added: number;
  removed: number;
}

/** Some lines of one file's patch. A file's parts follow each other, and share one `file`. */
interface PatchPart {
  file: PatchedFile;
  lines: Line[];
}

/** The patch of files that are no larger together is read in one piece, which is quicker than a stream. */
const MAX_HELD_BYTES = 2 ** 20;

type Sizes = Map<string, { before: number | null; after: number | null }>;

/**
 * A change as a patch, in parts of bounded size. Every text file has its lines, whatever the attributes and the config
 * say. Any other file, and one that is larger than `maxFileBytes`, has one line that gives its size.
 */
export async function* readPatch(
  git: Git,
  from: string,
  to: string,
  maxFileBytes = MAX_FILE_BYTES,
): AsyncGenerator<PatchPart> {
  const sizes = await sizesOf(git, await changesBetween(git, from, to));
  if (sizes.size === 0) return;
  const huge = [...sizes].filter(([, { before, after }]) => Math.max(before ?? 0, after ?? 0) > maxFileBytes);
  const leftOut = huge.map(([path]) => `:(top,exclude,literal)${path}`);
  const args = [...diffArguments(from, to, '--patch', '--text'), '--', ...leftOut];
  const bytes = [...sizes.values()].reduce((sum, { before, after }) => sum + (before ?? 0) + (after ?? 0), 0);
  const output =
    bytes > MAX_HELD_BYTES
      ? streamGit(git, args)
      : [Buffer.from(`${await git.about([from, to], args, RAW)}\n`, 'latin1')];
  let section: Section | undefined;
  for await (const lines of linesOf(output)) {
    for (const line of lines) {
      // A file that became a link, or the reverse, has two patches under one heading.
      if (line.isStart && line.text.startsWith('diff --git ') && line.text !== section?.heading) {
        if (section) yield section.take();
        section = new Section(line.text, sizes);
      }
      section?.add(line);
    }
    if (section?.isFull) yield section.take();
  }
  if (section) yield section.take();
  for (const [path] of huge) {
    const file = describe(path, null, 'huge', sizes);
    const [a, b] = ['a', 'b'].map((side) => Buffer.from(JSON.stringify(`${side}/${path}`)).toString('latin1'));
    yield { file, lines: [{ text: `diff --git ${a} ${b}\n`, isStart: true }, sizeLine(file, `${a} and ${b}`)] };
  }
}

/** One file's stretch of git's output. */
class Section {
  private file: PatchedFile | undefined;
  private lines: Line[] = [];
  private bytes = 0;
  private isInHunks = false;
  private readonly counts = { added: 0, removed: 0 };

  constructor(
    readonly heading: string,
    private readonly sizes: Sizes,
  ) {}

  get isFull(): boolean {
    return this.file !== undefined || this.bytes >= SAMPLE_BYTES;
  }

  add(line: Line): void {
    this.lines.push(line);
    this.bytes += line.text.length;
    const mark = line.isStart && line.text[0];
    if (mark === '@' || mark === 'd') this.isInHunks = mark === '@';
    else if (this.isInHunks && mark === '+') this.counts.added++;
    else if (this.isInHunks && mark === '-') this.counts.removed++;
  }

  take(): PatchPart {
    const { lines, file: known } = this;
    const file = known ?? this.judge();
    [this.file, this.lines] = [file, []];
    if (file.content === 'text' || file.content === 'pointer') return { file: Object.assign(file, this.counts), lines };
    if (known) return { file, lines: [] };
    const end = lines.findIndex(({ text }) => text.startsWith('--- '));
    const names = lines.slice(end, end + 2).map(({ text }) => text.slice(4).replace(/\t?\n$/, ''));
    return { file, lines: [...lines.slice(0, end), sizeLine(file, names.join(' and '))] };
  }

  private judge(): PatchedFile {
    const texts = this.lines.filter(({ isStart }) => isStart).map(({ text }) => text);
    const hunks = texts.findIndex((text) => text.startsWith('@@'));
    const [from, to] = ['rename from ', 'rename to '].map((label) => {
      const name = texts.find((text) => text.startsWith(label))?.slice(label.length, -1);
      return name && unquote(name);
    });
    // Without a rename, the heading has the same name twice.
    const names = this.heading.slice('diff --git '.length, -1);
    const path = to ?? unquote(names.slice((names.length + 1) / 2)).slice('b/'.length);
    return describe(path, from ?? null, contentOf(path, hunks < 0 ? [] : texts.slice(hunks)), this.sizes);
  }
}

function describe(path: string, from: string | null, content: Content, sizes: Sizes): PatchedFile {
  const { before = null, after = null } = sizes.get(path) ?? {};
  const change = from ? 'R' : before === null ? 'A' : after === null ? 'D' : 'M';
  return { path, from, change, content, bytes: after ?? before ?? 0, added: 0, removed: 0 };
}

/** `git apply` knows this line by its two ends. */
function sizeLine({ bytes }: PatchedFile, names: string): Line {
  return { text: `Binary files ${names} (${bytes} bytes) differ\n`, isStart: true };
}

/** The size of each side of each change, by its readable path. */
export async function sizesOf(git: Git, changes: readonly Change[]): Promise<Sizes> {
  if (changes.length === 0) return new Map();
  const objects = changes.flatMap(({ before, after }) => [before.object, after.object]);
  const input = `${objects.join('\n')}\n`;
  const output = await git.about(objects, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input });
  const sizes = output.split('\n');
  return new Map(
    changes.map(({ path, before, after }, index) => {
      // A submodule's commit is "missing" here.
      const size = (side: number) => Number(sizes[index * 2 + side]) || 0;
      return [
        readablePath(path),
        { before: isAbsent(before) ? null : size(0), after: isAbsent(after) ? null : size(1) },
      ];
    }),
  );
}

/** git writes an odd name as a C string. */
function unquote(name: string): string {
  const plain = (_: string, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return readablePath(name.startsWith('"') ? name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, plain) : name);
}
