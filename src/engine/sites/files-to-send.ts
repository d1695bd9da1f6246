import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { KliqueError, orElse } from '../../errors.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import { topicOfPlan } from '../../project/plans/reading.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import { trackingPath } from '../../project/trackers/tracking-file.ts';
import type { Files } from '../../sites/methods.ts';
import { statsOf } from '../../system/folders.ts';
import { filterIgnored, listFiles, literal, uncommittedAmong } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { isWithin } from '../../system/paths.ts';
import { formatSize } from '../../text/bytes.ts';
import { promptPaths, REPO_CONFIG } from '../plan-and-config/files-in-force.ts';

const MAX_BYTES = 20 * 2 ** 20;
const MAX_LINKS = 2000;
/** A link's target, or the path of a markdown file. */
const LINK = /\]\(<?([^\s()<>#]{1,300})|(?<![\w./-])([\w./-]{1,300}\.md)\b/g;

/** The paths, from the repository's root, of what a run reads in the checkout. Some may have no file. `withheld` are not sent. */
export async function filesOfPlan(git: Git, file: PlanFile): Promise<{ paths: string[]; withheld: string[] }> {
  const repo = git.folder;
  const inside = (paths: string[]) =>
    [...new Set(paths.filter((path) => isWithin(path, repo)))].map((path) => relative(repo, path));
  // A symbolic link could lead to any file of the person's.
  const isLink = (path: string) => orElse(() => realpathSync.native(join(repo, path)) !== join(repo, path), false);
  const read = inside([
    ...file.watched.filter((path) => !statsOf(path)?.isDirectory()),
    tasksJsonPath(file.path),
    join(repo, trackingPath(topicOfPlan(file))),
    join(repo, REPO_CONFIG),
    join(repo, '.worktreeinclude'),
    ...promptPaths(repo),
  ]);
  const targets = [...new Set([...file.text.matchAll(LINK)].map(([, link, path]) => link ?? path ?? ''))].slice(
    0,
    MAX_LINKS,
  );
  const linked = inside(
    targets.flatMap((target) => [resolve(dirname(file.path), target), resolve(repo, target)]),
  ).filter((path) => !read.includes(path) && statsOf(join(repo, path))?.isFile() && !isLink(path));
  const [uncommitted, ignored] = await Promise.all([uncommittedAmong(git, linked), filterIgnored(git, linked)]);
  return {
    paths: [...read.filter((path) => !isLink(path)), ...uncommitted],
    withheld: [...read.filter(isLink), ...ignored],
  };
}

/** The uncommitted files, ignored or not, at or under the paths that a host's "files" names. */
export async function namedFiles(git: Git, named: readonly string[]): Promise<string[]> {
  const outside = named.find((path) => !isWithin(resolve(git.folder, path), git.folder));
  if (outside)
    throw new KliqueError(
      `A host's "files" names ${outside}, which is outside the repository.`,
      'Take it out of your config.',
    );
  const listed = named.length > 0 ? await listFiles(git, 'untracked or edited', named.map(literal)) : [];
  return [...new Set(listed)].filter((path) => statsOf(join(git.folder, path))?.isFile());
}

export function readFiles(repo: string, paths: readonly string[]): Files {
  requireFewBytes(repo, paths);
  const contentOf = (path: string) => (statsOf(path)?.isFile() ? readFileSync(path, 'base64') : null);
  return Object.fromEntries(paths.map((path) => [path, contentOf(join(repo, path))]));
}

export function requireFewBytes(repo: string, paths: readonly string[]): void {
  const bytes = paths.reduce((sum, path) => sum + (statsOf(join(repo, path))?.size ?? 0), 0);
  if (bytes <= MAX_BYTES) return;
  throw new KliqueError(
    `The uncommitted files to send take ${formatSize(bytes)}, which is over the limit of ${formatSize(MAX_BYTES)}.`,
    'Commit the large ones, or have a "setup" command get them.',
  );
}
