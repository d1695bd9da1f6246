import type { Git } from './git.ts';

export const GITLINK_MODE = '160000';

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
  const fields = await git.list(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to], RAW);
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

export async function changedPaths(git: Git, from: string, to: string): Promise<Set<string>> {
  return new Set((await changesBetween(git, from, to)).map(({ path }) => path));
}

/** Plumbing, so that the user's diff settings and external tools play no part. */
export function diffArguments(from: string, to: string, ...options: string[]): string[] {
  return ['-c', 'core.quotePath=false', 'diff-tree', '-r', '-M', '--ignore-submodules=none', ...options, from, to];
}

/** A patch without positions. `git patch-id` would also ignore indentation. */
export async function linesChanged(git: Git, from: string, to: string): Promise<string> {
  const patch = await git.run(['diff-tree', '-r', '-p', '-U0', '--binary', '--no-renames', from, to], RAW);
  return patch.replace(/^(index |@@ ).*\n/gm, '');
}
