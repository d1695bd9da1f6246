import { scanFile } from '../../secrets/scan.ts';
import { type Change, changesBetween, readablePath } from '../../system/git/diff/diff.ts';
import { sizesOf } from '../../system/git/diff/patch.ts';
import type { Git } from '../../system/git/git.ts';
import { readBlobs, textsIn } from '../../system/git/trees/blobs.ts';

// The credentials that a change adds or takes out. It reads what git stores, so a file that git-crypt encrypts has none.

/** git searches a tree for each value in turn. Any beyond these count as not found. */
const MAX_SEARCHED = 500;

export interface Secret {
  kind: string;
  value: string;
  /** The first place in each file that has it. */
  places: { path: string; line: number }[];
}

/** Those that the changed files have, and that none of `bases` has anywhere. */
export async function addedSecrets(git: Git, bases: readonly string[], changes: readonly Change[]): Promise<Secret[]> {
  let secrets = await secretsIn(git, changes, 'after');
  if (secrets.length === 0) return [];
  // git's search does not read UTF-16, so the files' earlier versions are scanned too.
  secrets = without(secrets, await secretsIn(git, changes, 'before'));
  for (const base of bases) secrets = await absentFrom(git, base, secrets);
  return secrets;
}

/** Those that the changed files had, and that `tree` has nowhere. */
export function removedSecrets(git: Git, tree: string, changes: readonly Change[]): Promise<Secret[]> {
  const reversed = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
  return addedSecrets(git, [tree], reversed);
}

/** Those of a commit's secrets that `tip` no longer has. */
export async function goneFrom(git: Git, tip: string, commit: string, secrets: readonly Secret[]): Promise<Secret[]> {
  if (secrets.length === 0) return [];
  const changes = await changesBetween(git, commit, tip);
  const changed = new Set(changes.map(({ path }) => readablePath(path)));
  const touched = secrets.filter(({ places }) => places.every(({ path }) => changed.has(path)));
  const absent = await absentFrom(git, tip, touched);
  return absent.length > 0 ? without(absent, await secretsIn(git, changes, 'after')) : [];
}

export async function secretsIn(git: Git, changes: readonly Change[], side: 'before' | 'after'): Promise<Secret[]> {
  const files = changes.filter((change) => change[side].mode.startsWith('100'));
  const sizes = await sizesOf(git, files);
  const blobs = files.map((change) => {
    const path = readablePath(change.path);
    return { path, object: change[side].object, bytes: sizes.get(path)?.[side] ?? 0 };
  });
  const secrets = new Map<string, Secret>();
  for await (const [{ path }, pieces] of readBlobs(git, blobs)) {
    for (const { kind, value, line } of await scanFile(path, pieces)) {
      const secret = secrets.get(value) ?? { kind, value, places: [] };
      secret.places.push({ path, line });
      secrets.set(value, secret);
    }
  }
  return [...secrets.values()];
}

async function absentFrom(git: Git, tree: string, secrets: readonly Secret[]): Promise<Secret[]> {
  const values = secrets.slice(0, MAX_SEARCHED).map(({ value }) => value);
  const held = await textsIn(git, tree, values);
  return secrets.filter(({ value }) => !held.has(value));
}

function without(secrets: readonly Secret[], others: readonly Secret[]): Secret[] {
  const values = new Set(others.map(({ value }) => value));
  return secrets.filter(({ value }) => !values.has(value));
}
