import { type Known, scanFile } from '../../secrets/scan.ts';
import { type Change, changesBetween, readablePath } from '../../system/git/diff/diff.ts';
import { sizesOf } from '../../system/git/diff/patch.ts';
import type { Git } from '../../system/git/git.ts';
import { readBlobs, textsIn } from '../../system/git/trees/blobs.ts';

// The credentials that a change adds or takes out. It reads what git stores, so a file that git-crypt encrypts has none.

/** git searches a tree for each value in turn. Any beyond these count as not found. */
const MAX_SEARCHED = 500;

export interface Secret extends Known {
  /** The first place in each file that has it. */
  places: { path: string; line: number }[];
}

/**
 * `added` are those that the changed files have, and that none of `bases` has anywhere. `copied` are those that a base
 * has and that no file has lost, each with its new places only.
 */
export async function newSecrets(
  git: Git,
  bases: readonly string[],
  changes: readonly Change[],
  known: readonly Known[],
): Promise<{ added: Secret[]; copied: Secret[] }> {
  const now = await secretsIn(git, changes, 'after', known);
  if (now.length === 0) return { added: [], copied: [] };
  // git's search does not read UTF-16, so the files' earlier versions are scanned too.
  const earlier = await secretsIn(git, changes, 'before', now.slice(0, MAX_SEARCHED));
  let added = without(now, earlier);
  for (const base of bases) added = await absentFrom(git, base, added);
  const oldPlaces = new Map(earlier.map(({ value, places }) => [value, places]));
  const copied = without(now, added).flatMap((secret) => {
    const had = new Set(oldPlaces.get(secret.value)?.map(({ path }) => path));
    const places = secret.places.filter(({ path }) => !had.has(path));
    const isMoved = secret.places.length - places.length < had.size;
    return places.length > 0 && !isMoved ? { ...secret, places } : [];
  });
  return { added, copied };
}

/** Those that the changed files had, and that `tree` has nowhere. */
export async function removedSecrets(
  git: Git,
  tree: string,
  changes: readonly Change[],
  known: readonly Known[],
): Promise<Secret[]> {
  const reversed = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
  return (await newSecrets(git, [tree], reversed, known)).added;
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

export async function secretsIn(
  git: Git,
  changes: readonly Change[],
  side: 'before' | 'after',
  known: readonly Known[] = [],
): Promise<Secret[]> {
  const files = changes.filter((change) => change[side].mode.startsWith('100'));
  const sizes = await sizesOf(git, files);
  const blobs = files.map((change) => {
    const path = readablePath(change.path);
    return { path, object: change[side].object, bytes: sizes.get(path)?.[side] ?? 0 };
  });
  const secrets = new Map<string, Secret>();
  for await (const [{ path }, pieces] of readBlobs(git, blobs)) {
    for (const { kind, value, line } of await scanFile(path, pieces, known)) {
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
