import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { basicEnvironment } from '../system/environment/environment.ts';
import { exec } from '../system/exec.ts';
import { stampOf } from '../system/files.ts';
import { entriesOf } from '../system/folders.ts';
import { listCheckouts } from '../system/git/checkout.ts';
import { Git } from '../system/git/git.ts';
import { gitFolderOf } from '../system/git/trees/private-index.ts';
import { isRunning } from '../system/processes.ts';
import { workingFolders } from '../system/working-folders.ts';
import type { WorktreeContext } from './context.ts';

// An editor's built-in git is no process of that name, but it holds a lock for a moment only.
const MIN_WAIT_MS = 1000;
const MAX_WAIT_MS = 5000;
const LOOK_MS = 20;
const GIT_PROGRAM = /^git(-|$)/;
/** These live for hours, as under an editor, and take no lock. */
const LOCKLESS = /^\S*git(?: -[cC] \S+| --[\w-]+)*[ -](?:fsmonitor--daemon|credential-cache--daemon|cat-file)(?: |$)/;

const commonFolders = new Map<string, string>();
/** The repositories in which this engine has left no lock on klique's refs. */
const swept = new Set<string>();
/** By lock, the gits that outlasted a wait. While one lives, as a pager may, another wait would only cost time. */
const outwaited = new Map<string, number[]>();

/**
 * Removes the locks that a killed git left on what is klique's own: this worktree, its branch and klique's refs.
 * Any other lock is the person's to judge, and git's error names it.
 */
export async function clearStaleLocks(site: WorktreeContext): Promise<void> {
  const { repo, worktree, branch } = site;
  const checkout = new Git(repo, site.env);
  const common = commonFolders.get(repo) ?? realpathSync(await commonFolderOf(checkout));
  commonFolders.set(repo, common);

  const gitFolders = existsSync(join(worktree, '.git')) ? [gitFolderOf(worktree)] : [];
  const own = gitFolders.flatMap(locksIn);
  const ofIndex = own.filter((path) => basename(path) === 'index.lock');
  if (ofIndex.length > 0) await clear(site, ofIndex, [worktree]);
  // Only klique's own git writes klique's refs, and that is killed only together with an engine.
  const ofKlique = swept.has(repo) ? [] : locksUnder(join(common, 'refs'));
  // A git in any checkout may hold these, as `git gc` does with each worktree's HEAD.
  const shared = [
    ...own.filter((path) => !ofIndex.includes(path)),
    ...ofKlique.filter((path) => /^refs\/(heads\/|remotes\/[^/]+\/)?klique\//.test(relative(common, path))),
    ...[
      join(common, 'refs', 'heads', `${branch}.lock`),
      // With reftable storage one lock guards all refs, klique's among them, and git's error does not name it.
      ...[common, ...gitFolders].map((folder) => join(folder, 'reftable', 'tables.list.lock')),
    ].filter((path) => existsSync(path)),
  ];
  if (shared.length > 0)
    await clear(site, shared, [common, ...(await listCheckouts(checkout)).map(({ path }) => path)]);
  if (!shared.some((path) => existsSync(path))) swept.add(repo);
}

/** A lock's owner is among the gits that run as the lock is seen. One that outlasts them all has no owner. */
async function clear(
  { abort, note }: WorktreeContext,
  locks: readonly string[],
  places: readonly string[],
): Promise<void> {
  let left = [...new Set(locks)].map((path) => ({ path, stamp: stampOf(path) }));
  left = left.filter(({ path, stamp }) => !outwaited.get(`${path} ${stamp}`)?.some(isRunning));
  if (left.length === 0) return;
  let suspects = await gitsIn(places);
  for (let waitedMs = 0; waitedMs < MIN_WAIT_MS || suspects.length > 0; waitedMs += LOOK_MS) {
    if (left.length === 0 || waitedMs > MAX_WAIT_MS) {
      for (const { path, stamp } of left) outwaited.set(`${path} ${stamp}`, suspects);
      return;
    }
    await sleep(LOOK_MS, null, { signal: abort });
    suspects = suspects.filter(isRunning);
    left = left.filter(({ path, stamp }) => existsSync(path) && stampOf(path) === stamp);
  }
  for (const { path } of left) {
    rmSync(path, { force: true });
    note(`Removed ${path}, which a git that was killed had left behind.`);
  }
}

async function commonFolderOf(checkout: Git): Promise<string> {
  const folder = await checkout.run(['rev-parse', '--git-common-dir']);
  return folder.startsWith('/') ? folder : join(checkout.folder, folder);
}

function locksIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name }) => (name.endsWith('.lock') ? join(folder, name) : []));
}

function locksUnder(folder: string): string[] {
  const inner = entriesOf(folder).filter((entry) => entry.isDirectory());
  return [...locksIn(folder), ...inner.flatMap(({ name }) => locksUnder(join(folder, name)))];
}

/** The gits that may hold a lock in these places. One whose folder the system does not tell counts. */
async function gitsIn(places: readonly string[]): Promise<number[]> {
  const folders = places.filter((place) => existsSync(place)).map((place) => `${realpathSync(place)}/`);
  const isInside = (cwd: string) => folders.some((folder) => `${cwd}/`.startsWith(folder));
  if (!existsSync('/proc/self/cwd')) {
    const [programs, commands] = await Promise.all([psColumn('comm'), psColumn('command')]);
    const gits = [...programs.keys()].filter(
      (pid) => GIT_PROGRAM.test(basename(programs.get(pid) ?? '')) && !LOCKLESS.test(commands.get(pid) ?? ''),
    );
    const cwds = await workingFolders(gits);
    return gits.filter((pid) => !cwds.has(pid) || isInside(cwds.get(pid) ?? ''));
  }
  return readdirSync('/proc').flatMap((pid) => {
    let isGit = false;
    try {
      isGit = GIT_PROGRAM.test(readFileSync(`/proc/${pid}/comm`, 'utf8').trim());
      if (!isGit || LOCKLESS.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '))) return [];
      return isInside(readlinkSync(`/proc/${pid}/cwd`)) ? Number(pid) : [];
    } catch (error) {
      // Another user's git, as under sudo, may be working anywhere.
      return isGit && hasCode(error, 'EACCES', 'EPERM') ? Number(pid) : [];
    }
  });
}

async function psColumn(name: string): Promise<Map<number, string>> {
  const { stdout } = await exec('ps', ['-xww', '-o', `pid=,${name}=`], { env: basicEnvironment() });
  return new Map([...stdout.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, value = '']) => [Number(pid), value]));
}
