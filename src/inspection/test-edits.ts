import { diffArrays } from 'diff';
import { patchesSharedObject, setsUpOtherFiles } from './side-effects.ts';

// What the text of a test file says. This decides which runs are needed, and stands in where a runner gives no names.

/** A file's tests or settings in the base and in the task's tree. Null where there is no such file. */
export interface TestEdit {
  path: string;
  role: 'tests' | 'settings';
  before: string | null;
  after: string | null;
}

/** `additions` are whole new tests. An `insertion` adds other lines, which may disarm an old test. */
export type Extent = 'additions' | 'insertion' | 'rewrite';

const DECLARATIONS = [
  /(?<![\w.])[xf]?(?:test|it)(?:\.\w+)*\s*\(\s*(['"`])(?<title>(?:\\.|(?!\1).){1,300})\1/g,
  /^[ \t]*(?:x?it|@?test)\s+(['"])(?<title>.{1,300}?)\1/gm,
  /^[ \t]*(?:async )?(?:def|func|(?:public )?function) (?<title>[Tt]est(?!Main\b)\w*)/gm,
  /(?:#\[(?:\w+::)?test\b|@Test\b|\[(?:Fact|Test)\])[^{]{0,300}?(?:fn|void|fun|Task) (?<title>\w+)/g,
];
const SKIP =
  /\b(?:test|it|describe|suite|context|t|this)\.(?:skip|todo|only|Skip|SkipNow|Skipf)\b|\b[xf](?:it|describe|test)\s*\(|\bskip\s*:\s*(?:true|['"])|@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled|Ignore)\b|\bpytest\.(?:skip|xfail)\(|\bskipTest\(|#\[ignore\b/;
const ASSERTION = /\b(?:assert\w*|expect|require\.\w+|should|t\.(?:Error|Fatal)f?)\b[ .(!]/g;
const IMPORT =
  /^(?:import\b|from \S+ import\b|use \w|(?:const|let|var) .*\brequire\(|require\b)|^\s+(?:\w+,?|(?:\w+ )?"[\w./-]+")$/;
const COMMENT = /^\s*(?:\/\/(?!go:build)|#(?![[!])|$)/;
/** Beside a new test, these reach the old ones too. */
const HOOK =
  /^(?:func (?:TestMain|init)\(|(?:test\.)?(?:before|after)(?:Each|All)?\(|def (?:setUp|setup_)|@pytest\.fixture\(.*autouse|(?:jest|vi)\.(?:mock|spyOn)\()/;
/** Past this many changed lines a file counts as rewritten, which bounds the comparison's cost. */
const MAX_EDIT_LINES = 2000;

interface Hunk {
  removed: string[];
  added: string[];
}

/** The titles of the tests that the text declares. One that is commented out is not declared. */
export function declaredTests(text: string | null): string[] {
  const live = (text ?? '').replace(/^[ \t]*\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|^[ \t]*(?:\/\/|#(?!\[)).*/gm, '');
  return DECLARATIONS.flatMap((pattern) => [...live.matchAll(pattern)].map((match) => match.groups?.title ?? ''));
}

export function extentOf(edit: TestEdit): Extent {
  if (!edit.before) {
    const text = edit.after ?? '';
    const mayLeak = patchesSharedObject(text.split('\n'), text) || setsUpOtherFiles(text);
    return edit.role === 'tests' && !mayLeak ? 'additions' : 'insertion';
  }
  if (edit.after === null) return 'rewrite';
  const hunks = hunksOf(edit).filter((hunk) => !onlyImportsMore(hunk));
  if (hunks.some(({ removed }) => removed.length > 0)) return 'rewrite';
  return edit.role === 'tests' && hunks.every((hunk) => onlyAddsTests(hunk, edit)) ? 'additions' : 'insertion';
}

/** The lines that newly skip a test of the base, or single some out. */
export function addedSkips(edit: TestEdit): string[] {
  if (!edit.before || !edit.after) return [];
  const skips = (lines: string[]) => lines.filter((line) => SKIP.test(line));
  return hunksOf(edit)
    .filter((hunk) => skips(hunk.added).length > skips(hunk.removed).length)
    .flatMap((hunk) => skips(hunk.added).filter((line) => line.includes('.only') || !declaresNewTest(hunk, edit)))
    .map((line) => line.trim());
}

/** Whether an old test stays, but leaves early or has lost assertions with none in their place. */
export function disarms(edit: TestEdit): boolean {
  return hunksOf(edit).some((hunk) => {
    const [old = '', now = ''] = [hunk.removed, hunk.added].map((lines) => lines.join('\n'));
    if (declaredTests(old).length + declaredTests(now).length > 0) return false;
    const leaves = (text: string) => /^\s*(?:(?:if .*)?return;?|try\s*[{:])$/m.test(text);
    return (leaves(now) && !leaves(old)) || (countAssertions(old) > 0 && countAssertions(now) === 0);
  });
}

/** The titles of the base that now have another in their place, above the same assertions. */
export function retitled(edit: TestEdit): string[] {
  return hunksOf(edit).flatMap(({ removed, added }) => {
    const [old = '', now = ''] = [removed, added].map((lines) => lines.join('\n'));
    return countAssertions(old) === 0 && declaredTests(now).length >= declaredTests(old).length
      ? declaredTests(old)
      : [];
  });
}

/** The names in the task's source files, and whether it has deleted one of those. */
export interface CodeNames {
  before: Set<string>;
  after: Set<string>;
  hasDeletions: boolean;
}

/** A comment may go on using an old name, so those are left out. */
export function tokensOf(text: string): string[] {
  return text.replace(/^[ \t]*(?:\/\/|\/?\*|# ).*/gm, '').match(/[\p{L}_$][\p{L}\d_$]*|\d+|\S/gu) ?? [];
}

/** Whether the old tests have only followed the code to new names or to a new file. What they expect is the same. */
export function followsRename(edit: TestEdit, code: CodeNames): boolean {
  if (edit.role !== 'tests' || edit.after === null) return false;
  // A plain word that is neither called nor a member may be the very value that is expected.
  const isName = (tokens: string[], at: number) =>
    /^[.:]$/.test(tokens[at - 1] ?? '') ||
    /^[(.{:]$/.test(tokens[at + 1] ?? '') ||
    /\p{Ll}\p{Lu}|\p{L}_/u.test(tokens[at] ?? '');
  const isRenamed = (old: string, now = '') => code.before.has(old) && !code.after.has(old) && code.after.has(now);
  const inQuotes = (lines: string[]) =>
    lines
      .join('\n')
      .match(/(['"`]).*?\1/g)
      ?.join() ?? '';
  return hunksOf(edit).every((hunk) => {
    const { removed, added } = hunk;
    if (onlyImportsMore(hunk) || (removed.length === 0 && onlyAddsTests(hunk, edit))) return true;
    const isImport = [...removed, ...added].every((line) => IMPORT.test(line));
    if (code.hasDeletions && isImport) return true;
    const [old = [], now = []] = [removed, added].map((lines) => tokensOf(lines.join('\n')));
    const isSameShape = old.length === now.length && inQuotes(removed) === inQuotes(added);
    return (
      isSameShape &&
      old.every(
        (token, at) =>
          token === now[at] || (/^\p{L}/u.test(token) && (isImport || isName(old, at)) && isRenamed(token, now[at])),
      )
    );
  });
}

export function importsOf(text: string | null): string[] {
  return (text ?? '').split('\n').filter((line) => /\b(?:import|from|require)\b/.test(line));
}

export function countAssertions(text: string | null): number {
  const lines = (text ?? '').split('\n').filter((line) => !COMMENT.test(line) && !IMPORT.test(line));
  return lines.join('\n').match(ASSERTION)?.length ?? 0;
}

/** Blank lines, comments and line endings play no part. */
export function hunksOf({ before, after }: Pick<TestEdit, 'before' | 'after'>): Hunk[] {
  const [old = [], now = []] = [before, after].map((text) =>
    (text ?? '').split('\n').flatMap((line) => (COMMENT.test(line) ? [] : line.trimEnd())),
  );
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDIT_LINES });
  if (!parts) return [{ removed: old, added: now }];
  const hunks: Hunk[] = [];
  let open: Hunk | null = null;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = null;
    else {
      if (!open) {
        open = { removed: [], added: [] };
        hunks.push(open);
      }
      open[added ? 'added' : 'removed'] = value;
    }
  }
  return hunks;
}

function onlyAddsTests(hunk: Hunk, edit: TestEdit): boolean {
  const depth = hunk.added.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const outermost = hunk.added.map((line) => line.slice(depth, depth + 200)).filter((line) => /^\S/.test(line));
  const mayLeak =
    outermost.some((line) => HOOK.test(line) || redefines(line, edit)) ||
    patchesSharedObject(hunk.added, edit.after ?? '');
  return declaresNewTest(hunk, edit) && !mayLeak;
}

/** A second function of one name takes the place of the first, be that a test or what the tests assert with. */
function redefines(line: string, { before }: TestEdit): boolean {
  const head = /^(?:async )?(?:def|function|class) \w+[ (:]/.exec(line)?.[0];
  return head !== undefined && Boolean(before?.includes(head));
}

function declaresNewTest({ added }: Hunk, { before }: TestEdit): boolean {
  const titles = declaredTests(added.join('\n'));
  return titles.some((title) => !before?.includes(title));
}

function onlyImportsMore({ removed, added }: Hunk): boolean {
  const [old = [], now = []] = [removed, added].map((lines): string[] => lines.join(' ').match(/[\w./@-]+/g) ?? []);
  return (
    [...removed, ...added].every((line) => IMPORT.test(line) && !/^\s+(?:return|pass)$/.test(line)) &&
    old.every((word) => now.includes(word))
  );
}
