import { lstatSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { shellQuote } from '../../../text/shell-quote.ts';
import { bullets } from '../../../text/words.ts';
import { type Change, isAbsent, RAW, readablePath } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { gitFolderOf, scratchFolderOf, stageTree, withPrivateIndex } from '../trees/private-index.ts';
import { filtersOf, withFilter } from './guard.ts';

/** Finds the encrypted files that a change would commit in plain text. */

const MAX_BYTES = 16 << 20;
/** A shorter text turns up in other files by chance. */
const MIN_QUOTED = 16;

interface Secret {
  path: string;
  filter: string;
  text: string;
}

/** Each is worded for the implementer. In a repository with no such filter it starts no process. */
export async function findExposed(git: Git, base: string, tree: string, changes: readonly Change[]): Promise<string[]> {
  // Git LFS hides nothing, and its files are large.
  const filters = filtersOf(git.folder).filter((name) => name !== 'lfs');
  if (filters.length === 0 || changes.length === 0) return [];
  const secrets = await inTree(git, base, (index) => readSecrets(index, filters));
  const covered = await inTree(git, tree, (index) => filteredFiles(index, filters));
  const deleted = new Set(changes.filter(({ after }) => isAbsent(after)).map(({ path }) => path));
  const written = changes.filter(({ after }) => after.mode.startsWith('100'));

  const uncovered = secrets.filter(({ path }) => !deleted.has(path) && !covered.has(path));
  const problems = uncovered.map(
    ({ path, filter }) =>
      `${readablePath(path)} is encrypted, and has lost its attribute filter=${filter}, so it would be committed in plain text. Put that back in .gitattributes.`,
  );
  // The task may have edited one before it copied it.
  const edited = secrets
    .filter(({ path }) => written.some((change) => change.path === path))
    .map((secret) => ({ ...secret, text: textOf(git.folder, secret.path) }));
  for (const { path, before } of secrets.length > 0 ? written : []) {
    if (covered.has(path) || uncovered.some((secret) => secret.path === path)) continue;
    const text = textOf(git.folder, path);
    const source = [...secrets, ...edited].find((secret) =>
      holds(text, secret.text, isAbsent(before), deleted.has(secret.path)),
    );
    if (source)
      problems.push(
        `${readablePath(path)} holds the text of the encrypted file ${readablePath(source.path)}, and would be committed in plain text. Give it filter=${source.filter} in .gitattributes as that file has, or undo the move or the copy.`,
      );
  }
  for (const path of await storedUnfiltered(
    git,
    written.filter((change) => covered.has(change.path)),
  ))
    problems.push(
      `${path} was staged without its filter, so it would be committed in plain text. Stage it again: git add --renormalize -- ${shellQuote(path)}`,
    );
  return problems;
}

/** Throws in place of a fix round, for a commit that no implementer will see first. */
export async function requireNothingExposed(git: Git, base: string, tree: string, changes: readonly Change[]) {
  const problems = await findExposed(git, base, tree, changes);
  if (problems.length > 0)
    throw new KliqueError(`This would publish a secret:\n${bullets(problems)}`, `Mend that in ${git.folder}.`, 1);
}

/** A new file may have more than the secret, and one that was moved may have been edited too. */
function holds(text: string, secret: string, isNew: boolean, isMoved: boolean): boolean {
  if (secret === '') return false;
  if (text === secret || (isNew && secret.length >= MIN_QUOTED && text.includes(secret))) return true;
  if (!isNew || !isMoved) return false;
  const [lines, own] = [linesWithWords(secret), new Set(linesWithWords(text))];
  return lines.length > 0 && lines.filter((line) => own.has(line)).length * 2 >= lines.length;
}

function linesWithWords(text: string): string[] {
  return text.split('\n').flatMap((line) => (/\w/.test(line) ? line.trim() : []));
}

function inTree<T>(git: Git, tree: string, use: (index: Git) => Promise<T>): Promise<T> {
  return withPrivateIndex(git, async (index) => {
    await stageTree(index, tree);
    return use(index);
  });
}

async function filteredFiles(index: Git, filters: readonly string[]): Promise<Map<string, string>> {
  return withFilter(index, await index.list(['ls-files', '-z'], RAW), filters, '--cached');
}

/** The files that git stores as something else than their text. A filter that only tidies, as of notebooks, has none. */
async function readSecrets(index: Git, filters: readonly string[]): Promise<Secret[]> {
  const filtered = await filteredFiles(index, filters);
  if (filtered.size === 0) return [];
  const folder = mkdtempSync(join(scratchFolderOf(index.folder), 'plain-'));
  try {
    const checkOut = ['-c', 'core.sparseCheckout=false', 'checkout-index', '-z', '--stdin'];
    const options = { input: `${[...filtered.keys()].join('\0')}\0`, ...RAW };
    // In an empty folder git goes by the attributes in the index, whatever the task has done to those in the files.
    const apart = index.at(folder).with({ GIT_DIR: gitFolderOf(index.folder), GIT_WORK_TREE: folder });
    // A filter that is a script of the project's runs only in the worktree.
    if ((await apart.attempt(checkOut, options)).code !== 0)
      await index.attempt([...checkOut, '--force', `--prefix=${folder}/`], options);
    const paths = [...filtered.keys()].filter((path) => sizeOf(folder, path) > 0);
    const plain = await hashes(
      index,
      paths.map((path) => join(folder, readablePath(path))),
      '--no-filters',
    );
    const entries = await index.list(['ls-files', '--stage', '-z'], RAW);
    const stored = new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(' ')[1]]));
    return paths
      .filter((path, at) => stored.get(path) !== plain[at])
      .map((path) => ({ path, filter: filtered.get(path) ?? '', text: textOf(folder, path) }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** git does not read a staged file again when only its attributes have changed. */
async function storedUnfiltered(git: Git, changes: readonly Change[]): Promise<string[]> {
  const present = changes.filter(({ path }) => sizeOf(git.folder, path) > 0);
  const paths = present.map(({ path }) => readablePath(path));
  const [plain, filtered] = [await hashes(git, paths, '--no-filters'), await hashes(git, paths)];
  return paths.filter((_, at) => present[at]?.after.object === plain[at] && plain[at] !== filtered[at]);
}

async function hashes(git: Git, files: readonly string[], ...options: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const input = files.map((file) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
  return (await git.run(['hash-object', ...options, '--stdin-paths'], { input })).split('\n');
}

/** Zero for anything but a file. */
function sizeOf(folder: string, path: string): number {
  const stats = lstatSync(join(folder, readablePath(path)), { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : 0;
}

function textOf(folder: string, path: string): string {
  const size = sizeOf(folder, path);
  return size > 0 && size <= MAX_BYTES ? readFileSync(join(folder, readablePath(path)), 'latin1').trim() : '';
}
