import { KliqueError } from '../../errors.ts';
import { readEnds } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { checkoutGit, fileOf, runLoggedGit } from '../../worktree/context.ts';
import type { Op } from '../loop/op.ts';

/** What the remotes hold now. Remote-tracking branches may be old, so each of these asks. */

const QUICK_MS = 30_000;

/** The branch that the run's work is merged into. */
export interface Trunk {
  /** Its name on the remote that gets the pull requests. */
  name: string;
  isOnRemote: boolean;
  /** What to build on. It has none of the person's unpushed commits but those that the start question told of. */
  commit: string;
}

/** For what is only worth a short wait. A failure gives null, and a note if `what` says what was tried. */
export async function ifReachable<T>(op: Op, what: string | null, look: (op: Op) => Promise<T>): Promise<T | null> {
  try {
    return await look({ ...op, timeoutMs: Math.min(op.timeoutMs, QUICK_MS) });
  } catch (error) {
    if (!(error instanceof KliqueError) || op.abort.aborted) throw error;
    if (what) op.note(`klique could not ${what}, and goes on without: ${firstLine(error.message).replace(/:$/, '.')}`);
    return null;
  }
}

export async function readTrunk(op: Op): Promise<Trunk> {
  const local = await localTrunk(op);
  const remote = remotesOf(op.run)?.pr;
  if (!remote) return local;
  const git = checkoutGit(op);
  const upstream = (await git.ask(['config', `branch.${local.name}.merge`]))?.replace(/^refs\/heads\//, '');
  const names = local.isBranch ? [local.name, ...(upstream ? [upstream] : [])] : [];
  const { tips, head } = await listRemote(op, remote, names);
  const name = local.isBranch ? names.find((candidate) => tips.has(candidate)) : head;
  const theirs = name && (await fetched(op, remote, name, tips.get(name)));
  if (!name || !theirs) return local;
  const start = op.run.base.commit;
  // A base that is a tag or a commit is only left for a branch that has it.
  const keepsOwn = (await git.isAncestor(theirs, start)) || (!local.isBranch && !(await git.isAncestor(start, theirs)));
  return { name, isOnRemote: true, commit: keepsOwn ? start : theirs };
}

/** For when the remote cannot be reached. */
export async function lastFetchedTrunk(op: Op): Promise<Trunk> {
  const git = checkoutGit(op);
  const { name } = await localTrunk(op);
  const start = op.run.base.commit;
  const theirs = await git.resolve(`refs/remotes/${remotesOf(op.run)?.pr}/${name}`);
  return { name, isOnRemote: false, commit: theirs && !(await git.isAncestor(theirs, start)) ? theirs : start };
}

export async function localTrunk(op: Op): Promise<Trunk & { isBranch: boolean }> {
  const git = checkoutGit(op);
  const { name, commit } = op.run.base;
  const ref =
    (await git.ask(['rev-parse', '--symbolic-full-name', '--verify', '--quiet', '--end-of-options', name])) ?? '';
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
  return {
    name: branch ?? name,
    isBranch: branch !== undefined,
    isOnRemote: false,
    commit: (branch && (await git.resolve(ref))) || commit,
  };
}

/** The commit of a branch where it is pushed to, with its objects fetched. Null when it is not there. */
export async function pushedTip(op: Op, branch: string): Promise<string | null> {
  const remote = remotesOf(op.run)?.push;
  if (!remote) return null;
  const git = checkoutGit(op);
  const [from, to] = await Promise.all(
    [[], ['--push']].map((flag) => git.run(['remote', 'get-url', ...flag, '--', remote])),
  );
  const place = from === to || !to ? remote : to;
  return fetched(op, place, branch, (await listRemote(op, place, [branch])).tips.get(branch));
}

async function listRemote(op: Op, remote: string, branches: readonly string[]) {
  const refs = ['HEAD', ...branches.map((branch) => `refs/heads/${branch}`)];
  await runLoggedGit(op, checkoutGit(op), ['ls-remote', '--symref', '--', remote, ...refs], 'Reaching the remote');
  const output = readEnds(fileOf(op, 'git.log'), 0, 100_000);
  const tips = new Map(
    [...output.matchAll(/^([0-9a-f]{40,})\trefs\/heads\/(.+)$/gm)].map(([, commit, name]) => [name, commit]),
  );
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(output)?.[1];
  if (head && !tips.has(head)) tips.set(head, /^([0-9a-f]{40,})\tHEAD$/m.exec(output)?.[1]);
  return { tips, head };
}

async function fetched(op: Op, remote: string, branch: string, commit: string | undefined): Promise<string | null> {
  const git = checkoutGit(op);
  if (!commit || (await git.resolve(`${commit}^{commit}`))) return commit ?? null;
  const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', remote, `refs/heads/${branch}`];
  await runLoggedGit(op, git, args, `Fetching ${branch}`);
  if (await git.resolve(`${commit}^{commit}`)) return commit;
  throw new KliqueError(`${branch} changed on the remote while it was being fetched.`, 'Retry.', 1);
}
