import type { Entry } from '../diff/diff.ts';
import { literal } from '../files.ts';
import type { Git } from '../git.ts';

interface TreeEntry extends Entry {
  path: string;
}

/** Null when there is no such file. `name` is an id, or as in `COMMIT:PATH`. */
export function readBlob(git: Git, name: string): Promise<string | null> {
  return git.ask(['cat-file', 'blob', name]);
}

export function writeBlob(git: Git, text: string): Promise<string> {
  return git.run(['hash-object', '-w', '--stdin'], { input: text });
}

/** Says of each name whether the repository lacks it. */
export async function areMissing(git: Git, names: readonly string[]): Promise<boolean[]> {
  const answers = await git.lines(['cat-file', '--batch-check'], { input: `${names.join('\n')}\n` });
  return answers.map((answer) => answer.endsWith(' missing'));
}

/** Every file of a commit, or those at and under these paths. */
export async function listTree(git: Git, commit: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
  const entries = await git.list(['ls-tree', '-r', '-z', '--full-tree', commit, '--', ...paths.map(literal)]);
  return entries.map((entry) => {
    const [, mode = '', object = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    return { mode, object, path };
  });
}

export function makeTree(git: Git, entries: readonly TreeEntry[]): Promise<string> {
  const line = ({ mode, object, path }: TreeEntry) =>
    `${mode} ${mode === '040000' ? 'tree' : 'blob'} ${object}\t${path}\n`;
  return git.run(['mktree'], { input: entries.map(line).join('') });
}

export function emptyTree(git: Git): Promise<string> {
  return makeTree(git, []);
}

/** The index as a tree. */
export function writeTree(git: Git): Promise<string> {
  return git.run(['write-tree']);
}

/** Those of the paths that have conflict markers in this tree. */
export async function withConflictMarkers(git: Git, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['grep', '-l', '-z', '--no-color', '-E', '^(<{7}|>{7})( |$)', tree, '--', ...paths.map(literal)];
  return ((await git.ask(args)) ?? '').split('\0').flatMap((name) => name.slice(tree.length + 1) || []);
}
