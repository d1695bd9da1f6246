import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../errors.ts';
import { ONE_OFF_FOLDER, oneOffName } from '../project/plans/name.ts';
import { type OneOffRequest, oneOffText } from '../project/plans/one-off.ts';
import { writeDurably } from '../system/files.ts';
import { entriesOf, foldersIn } from '../system/folders.ts';
import { slug } from '../text/words.ts';
import type { Home } from './home.ts';

const MAX_NAME_BYTES = 32;

/** Writes a new plan of one task, and returns its path. `planName` gives the name that people know it by. */
export function writeOneOffPlan(home: Home, repo: string, request: OneOffRequest): string {
  home.create();
  const folder = join(folderOf(home, repo), request.kind);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The name goes into the branch and the trailers. With the random end, no earlier work is taken for this plan's,
  // whether it was cleaned away here or pushed from another clone.
  const path = join(realpathSync.native(folder), `${firstWords(request)}-${randomBytes(2).toString('hex')}.md`);
  if (existsSync(path)) return writeOneOffPlan(home, repo, request);
  writeDurably(path, oneOffText(request));
  return path;
}

/** Removes a one-off plan's file, and the folders that this leaves empty. Any other plan is left alone. */
export function removeOneOffPlan(path: string): void {
  if (!oneOffName(path)) return;
  rmSync(path, { force: true });
  const ofKind = dirname(path);
  for (const folder of [ofKind, dirname(ofKind), dirname(dirname(ofKind))]) orElse(() => rmdirSync(folder), null);
}

/** The paths of a repository's one-off plans, or with null those of every repository. */
export function listOneOffPlans(home: Home, repo: string | null): string[] {
  const folders = repo === null ? foldersIn(home.path(ONE_OFF_FOLDER)) : [folderOf(home, repo)];
  return folders
    .flatMap(foldersIn)
    .flatMap((folder) => entriesOf(folder).map(({ name }) => join(realpathSync.native(folder), name)))
    .filter(oneOffName);
}

function folderOf(home: Home, repo: string): string {
  const hash = createHash('sha256').update(repo).digest('hex').slice(0, 8);
  return home.path(ONE_OFF_FOLDER, `${slug(basename(repo), 'repo')}-${hash}`);
}

function firstWords({ title, issue }: OneOffRequest): string {
  const [first = '', ...rest] = slug(issue ? `issue ${issue.number} ${title}` : title, 'task').split('-');
  let name = [...first].slice(0, MAX_NAME_BYTES / 2).join('');
  for (const word of rest) {
    if (Buffer.byteLength(`${name}-${word}`) > MAX_NAME_BYTES) break;
    name += `-${word}`;
  }
  return name;
}
