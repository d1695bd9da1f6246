import { createHash } from 'node:crypto';
import { bytesOf, linesOf } from '../../stream.ts';
import type { Git } from '../git.ts';
import { streamGit } from '../stream.ts';

export const GITLINK_MODE = '160000';
export const LINK_MODE = '120000';

export interface Entry {
  mode: string;
  object: string;
}

export interface Change {
  /** In latin1, so that any file name can be handed back to git. `readablePath` is for people. */
  path: string;
  before: Entry;
  after: Entry;
}

export const RAW = { encoding: 'latin1' } as const;

export function readablePath(path: string): string {
  return Buffer.from(path, 'latin1').toString();
}

export function isAbsent(entry: Entry): boolean {
  return entry.mode === '000000';
}

export async function changesBetween(git: Git, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
  const fields = (await git.about([from, to], args, RAW)).split('\0');
  const changes: Change[] = [];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [oldMode = '', newMode = '', oldObject = '', newObject = ''] = (fields[index] ?? '').slice(1).split(' ');
    changes.push({
      path: fields[index + 1] ?? '',
      before: { mode: oldMode, object: oldObject },
      after: { mode: newMode, object: newObject },
    });
  }
  return changes;
}

/** Stands for a change alone, so it stays the same when only other files of the base differ. */
export function digestOf(changes: readonly Change[]): string {
  return createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 24);
}

export async function changedPaths(git: Git, from: string, to: string): Promise<Set<string>> {
  return new Set((await changesBetween(git, from, to)).map(({ path }) => path));
}

/** Plumbing, so that the user's diff settings and external tools play no part. Nor does `git replace`. */
export function diffArguments(from: string, to: string, ...options: string[]): string[] {
  const plain = ['--no-replace-objects', '-c', 'core.quotePath=false'];
  return [...plain, 'diff-tree', '-r', '-M', '--ignore-submodules=none', ...options, from, to];
}

/** A hash of a patch without its positions. `git patch-id` would also ignore indentation. */
export async function linesChanged(git: Git, from: string, to: string): Promise<string> {
  const hash = createHash('sha256');
  const patch = streamGit(git, ['diff-tree', '-r', '-p', '-U0', '--binary', '--no-renames', from, to]);
  for await (const lines of linesOf(patch)) {
    hash.update(bytesOf(lines.filter(({ text, isStart }) => !isStart || !/^(index |@@ )/.test(text))));
  }
  return hash.digest('hex');
}

export async function countLines(git: Git, from: string, to: string): Promise<{ added: number; removed: number }> {
  const summary = await git.run(diffArguments(from, to, '--shortstat'));
  const number = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return { added: number('insertion'), removed: number('deletion') };
}

export function streamDiffStat(git: Git, from: string, to: string): AsyncGenerator<Buffer> {
  return streamGit(git, diffArguments(from, to, '--stat'));
}
