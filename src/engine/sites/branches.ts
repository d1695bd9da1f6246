import { existsSync } from 'node:fs';
import { KliqueError, messageOf } from '../../errors.ts';
import { type SiteConnection, Unreachable } from '../../sites/connection.ts';
import type { RunNews } from '../../sites/methods.ts';
import { readStream } from '../../sites/streams.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import { isBranchName, setRef } from '../../system/git/copy.ts';
import type { Git } from '../../system/git/git.ts';
import { lackingLargeFiles, takeLargeFile } from '../../system/git/large-files.ts';
import { commitsAmong, takePack } from '../../system/git/packs.ts';
import { busyWith } from '../../system/git/refs/busy-branch.ts';
import { deleteRef, detachHead, moveBranch } from '../../system/git/refs/refs.ts';
import { SAVED } from '../../system/git/refs/saved.ts';
import { forgetWorktree } from '../../system/git/worktrees/commands.ts';
import { oneLine } from '../../text/printable.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { shortId } from '../../text/words.ts';
import type { Run } from '../../workflow/state.ts';

type Branch = FarRun['branches'][string];
/** Such a worktree keeps its files, and lets go of its branch. */
type IsLeftOver = (worktree: string) => boolean;

/** Gets the commits of a far run's branches, and its saved work. Returns why it could not, if the fault is not the line's. */
export async function fetchWork(
  connection: SiteConnection,
  git: Git,
  record: FarRun,
  news: Pick<RunNews, 'tips' | 'saved' | 'has_large_files'> & { run: Run },
): Promise<string | null> {
  const { run, tips } = news;
  const moved = run.deliveries.flatMap(({ id, branch }) => {
    const tip = Object.hasOwn(tips, id) ? tips[id] : undefined;
    return tip && tip !== branchOf(record, branch).tip ? { branch, tip } : [];
  });
  const saved = news.saved.filter((commit) => !record.saved.includes(commit));
  const wanted = [...moved.map(({ tip }) => tip), ...saved];
  if (wanted.length === 0) return null;
  try {
    const lacking = async () => {
      const here = await commitsAmong(git, wanted);
      return wanted.filter((commit) => !here.includes(commit));
    };
    const missing = await lacking();
    const earlier = Object.values(record.branches).flatMap(({ tip, placed }) => tip ?? placed ?? []);
    const known = await commitsAmong(git, [run.base.commit, ...earlier]);
    const { repo } = record.there;
    const read = (stream: number) => readStream(() => connection.request('read', { stream }));
    if (missing.length > 0) {
      const { stream } = await connection.request('pack', { repo, wanted: missing, known });
      await takePack(git, read(stream), false);
      if ((await lacking()).length > 0) throw new KliqueError('Some commits did not come.', '');
    }
    // Until they are pushed, the site has the only copies.
    for (const id of news.has_large_files ? await lackingLargeFiles(git, wanted, known) : []) {
      const { stream } = await connection.request('largeFile', { repo, id });
      if (stream !== null) await takeLargeFile(git, id, read(stream));
    }
    for (const commit of saved) await setRef(git, `${SAVED}${run.id}/far-${commit.slice(0, 7)}`, commit);
  } catch (error) {
    if (error instanceof Unreachable || !(error instanceof KliqueError)) throw error;
    // git takes a line that breaks for a pack that ends early.
    await connection.request('ping', {});
    return `Its work could not be fetched, and klique keeps trying: ${oneLine(messageOf(error))}`;
  }
  record.saved.push(...saved);
  const fetched = moved.map(({ branch, tip }) => [branch, { ...branchOf(record, branch), tip }] as const);
  record.branches = { ...record.branches, ...Object.fromEntries(fetched) };
  return null;
}

/** Puts each fetched branch in the person's repository. Returns what they have to do themselves. */
export async function placeBranches(
  git: Git,
  record: FarRun,
  run: Run,
  host: string,
  isLeftOver: IsLeftOver,
): Promise<string[]> {
  const notes: string[] = [];
  for (const [index, { branch, merged, outcome }] of run.deliveries.entries()) {
    const state = branchOf(record, branch);
    const { tip } = state;
    if (!tip) continue;
    if (tip !== state.placed) {
      // Until the branch has it, the commit is listed by klique recover, and safe from git gc.
      const ref = `${SAVED}${run.id}/branch-${index + 1}`;
      const obstacle = await place(git, branch, tip, state, isLeftOver).catch(
        (error) => `could not be moved (${oneLine(messageOf(error))})`,
      );
      await (obstacle ? setRef(git, ref, tip) : deleteRef(git, ref)).catch(() => null);
      if (obstacle)
        notes.push(
          `Your ${oneLine(branch)} ${obstacle}, so it lacks the work from ${host}. To take that: git merge ${shortId(tip)}`,
        );
      else state.placed = tip;
    }
    const base = merged && outcome === 'merge' ? await git.tipOf(record.head ?? '').catch(() => null) : null;
    if (base && run.base.name === record.head && !(await git.isAncestor(tip, base)))
      notes.push(
        `${oneLine(branch)} was merged only into the ${run.base.name} on ${host}. To merge it here: git merge ${shellQuote(oneLine(branch))}`,
      );
  }
  record.is_unplaced = notes.length > 0;
  return notes;
}

/** Returns why the branch stays where it is, or null once it has the commit. */
async function place(
  git: Git,
  branch: string,
  tip: string,
  { placed, was_sent: wasSent }: Branch,
  isLeftOver: IsLeftOver,
): Promise<string | null> {
  if (!(await isBranchName(git, branch))) return 'has a name that git does not take';
  const now = await git.tipOf(branch);
  if (now === tip || (now && now !== placed && (await git.isAncestor(tip, now)))) return null;
  if (now && now !== placed && !(wasSent && (await git.isAncestor(now, tip))))
    return (await git.isAncestor(now, tip)) ? 'is not one that klique made' : 'has commits of its own';
  const checkouts = await listCheckouts(git);
  const onIt = checkouts.filter((checkout) => checkout.branch === branch);
  const holder = onIt.find(({ path }) => !isLeftOver(path)) ?? busyWith(checkouts, branch);
  if (holder) return `is checked out in ${holder.path}`;
  for (const { path } of onIt) await (existsSync(path) ? detachHead(git.at(path)) : forgetWorktree(git, path));
  await moveBranch(git, branch, tip, now, 'klique: fetched from a far run');
  return null;
}

function branchOf({ branches }: Pick<FarRun, 'branches'>, branch: string): Branch {
  return (Object.hasOwn(branches, branch) && branches[branch]) || { tip: null, placed: null, was_sent: false };
}

/** What is known of the branches after `sent` have gone to the site. Each is fetched anew, also one that was deleted here. */
export async function branchesAfterSending(git: Git, known: FarRun['branches'], sent: readonly string[]) {
  const branches: [string, Branch][] = [];
  for (const name of new Set([...Object.keys(known), ...sent])) {
    const { placed, was_sent: wasSent } = branchOf({ branches: known }, name);
    const isStill = placed !== null && (await git.tipOf(name)) === placed;
    branches.push([name, { tip: null, placed: isStill ? placed : null, was_sent: wasSent || sent.includes(name) }]);
  }
  return Object.fromEntries(branches);
}
