import { closeSync, existsSync, mkdirSync, realpathSync, rmdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../../system/files.ts';
import { entriesOf, foldersIn } from '../../system/folders.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import { repairIndex } from '../../system/git/damage.ts';
import type { Git } from '../../system/git/git.ts';
import { hasConflicts, readHead } from '../../system/git/head.ts';
import { gitFolderOf } from '../../system/git/trees/private-index.ts';
import { tryLock } from '../../system/lock.ts';
import { shortId } from '../../text/words.ts';
import { readSetup } from '../../worktree/setup/record.ts';
import { innerWork, submoduleWork } from './inner-repositories.ts';
import { measure } from './measure.ts';
import { type Candidate, runIdOf, type Sweep, type Verdict } from './sweep.ts';
import { save, unsavedWork } from './unsaved-work.ts';

interface Worktree {
  path: string;
  branch: string | null;
  /** A checkout that lists it. Null when none does. */
  checkout: Git | null;
}

/** The runs' worktrees: the folders that are there, and those that git still lists though they were deleted. */
export async function worktrees(sweep: Sweep): Promise<Candidate[]> {
  const root = realpathSync(sweep.engine.home.worktrees);
  const found = new Map<string, Worktree>(
    sweep.worktreePaths().map((path) => [path, { path, branch: null, checkout: null }]),
  );
  for (const checkout of sweep.repos().map((repo) => sweep.git(repo))) {
    for (const { path, branch } of await listCheckouts(checkout).catch(() => [])) {
      // With a detached HEAD, a deleted one is in nobody's way, and may be all that holds a commit.
      const isOurs = dirname(dirname(path)) === root && (branch !== null || found.has(path));
      if (isOurs) found.set(path, { path, branch, checkout });
    }
  }
  return [...found.values()].flatMap((worktree): Candidate[] => {
    const { path, branch, checkout } = worktree;
    const repo = sweep.entryOf(runIdOf(path))?.repo ?? checkout?.folder ?? null;
    const label = branch ?? basename(path);
    return sweep.includes(repo)
      ? [{ kind: 'worktree', name: path, repo, label, inspect: () => inspect(sweep, worktree) }]
      : [];
  });
}

/** Shown for their size. `klique kill` is what removes one. */
export async function instanceFolders(sweep: Sweep): Promise<Candidate[]> {
  const { home, instances } = sweep.engine;
  return foldersIn(home.path('instances')).flatMap((name): Candidate[] => {
    const id = basename(name);
    const { repo = null, title = id } = instances.all.find((instance) => instance.id === id) ?? {};
    const stays = sweep.whyInUse(id) ?? `klique kill could not save all of its work; look in ${name}`;
    const inspect = async () => ({ facts: { bytes: await measure(name), stays } });
    return sweep.includes(repo) ? [{ kind: 'instance', name, repo, label: title, inspect }] : [];
  });
}

async function inspect(sweep: Sweep, { path, branch, checkout }: Worktree): Promise<Verdict> {
  const id = runIdOf(path);
  const links: string[] = [];
  const bytes = await measure(path, (entry) => {
    if (basename(entry) === '.git' && dirname(entry) !== path) links.push(entry);
  });
  const stay = (stays: string) => ({ facts: { bytes, stays } });
  const inUse = sweep.whyInUse(id);
  if (inUse) return stay(inUse);
  if (!checkout) return stay(`no repository lists it, so its work cannot be saved; look in ${path}, then delete it`);
  if (`${sweep.scope.cwd}/`.startsWith(`${path}/`)) return stay('you are in it');

  const git = checkout.at(path);
  const isThere = existsSync(path);
  const gitFolder = isThere ? gitFolderOf(path) : await gitFolderOfDeleted(checkout, path);
  // No agent has been in one of these, and its merge is klique's own.
  const isScratch = isThere && path.endsWith('-scratch') && !readSetup(path);
  if (!isScratch && existsSync(join(gitFolder, 'locked'))) return stay('it is locked; git worktree unlock lets it go');
  const hasWork = isThere && !isScratch;
  if (hasWork && readSetup(path)) await repairIndex(git, 'HEAD');
  const obstacle =
    (hasWork && ((await unfinishedIn(git)) ?? (await innerWork(git, links, checkout)))) ||
    (await submoduleWork(checkout, gitFolder, checkout));
  if (obstacle) return stay(`${obstacle}; look in ${isThere ? path : gitFolder}`);

  const listIgnored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = hasWork ? await git.list(listIgnored) : [];
  const notes = hasWork && (await unsavedWork(git)) ? ['It has work that is on no branch, which is saved first.'] : [];
  return {
    facts: { bytes, ignored, notes },
    remove: () =>
      whileIdle(sweep, isScratch ? path.replace(/-scratch$/, '') : path, async () => {
        const unsaved = hasWork && (await unsavedWork(git));
        const reason = `${branch ?? basename(path)} — what its worktree held when it was cleaned away`;
        const commit = unsaved && (await save(git, unsaved, `${id}/cleaned`, reason));
        await checkout.run(['worktree', 'remove', '--force', '--force', path]);
        if (existsSync(dirname(path)) && entriesOf(dirname(path)).length === 0) rmdirSync(dirname(path));
        return { notes: commit ? [`Its work is saved: klique recover ${shortId(commit)}`] : [] };
      }),
  };
}

async function unfinishedIn(git: Git): Promise<string | null> {
  const { unfinished } = await readHead(git, 'HEAD');
  if (unfinished) return `a git ${unfinished} is unfinished in it`;
  return (await hasConflicts(git)) ? 'it has unresolved conflicts' : null;
}

async function gitFolderOfDeleted(checkout: Git, path: string): Promise<string> {
  const all = resolve(checkout.folder, await checkout.run(['rev-parse', '--git-common-dir']), 'worktrees');
  const isItsOwn = (folder: string) =>
    resolve(folder, readIfPresent(join(folder, 'gitdir'))?.trimEnd() ?? '') === join(path, '.git');
  const folder = entriesOf(all)
    .map(({ name }) => join(all, name))
    .find(isItsOwn);
  if (!folder) throw new Error(`git has no record of ${path}.`);
  return folder;
}

/** `klique fix` can wake a finished run at any moment. Its first op then waits for this lock, and makes a new worktree. */
async function whileIdle<T>(sweep: Sweep, path: string, remove: () => Promise<T>): Promise<T | { stays: string }> {
  const id = runIdOf(path);
  const folder = sweep.engine.home.run(id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = await tryLock(join(folder, `${basename(path)}.lock`));
  if (lock === null) return { stays: 'a git command is still at work in it' };
  try {
    const stays = sweep.whyInUse(id);
    return stays ? { stays } : await remove();
  } finally {
    closeSync(lock);
  }
}
