import {
  findRecentTaskCommits,
  findTaskCommits,
  type TaskCommit,
  taskLabel,
  trailerValues,
} from '../../system/git/commits/trailers.ts';
import type { Git } from '../../system/git/git.ts';
import { unmergedBranches } from '../../system/git/refs/refs.ts';
import type { FoundCommit } from '../../workflow/events.ts';
import type { TaskFacts } from '../../workflow/state.ts';
import { recordOf } from './commit-record.ts';

// A branch alone is enough to resume a delivery, also in another clone. This finds what git holds of one.

interface Search {
  /** The plan's name. */
  name: string;
  base: string;
  tasks: readonly TaskFacts[];
  /** The remote whose branches count, as last fetched. */
  remote: string | null;
}

export interface FoundWork {
  tip: string;
  /** The remote's copy, where that is the same work. */
  pushed: string | null;
  found: FoundCommit[];
}

/** Null when neither the branch nor the remote's copy of it holds any of the tasks. */
export async function findWork(git: Git, search: Search, branch: string): Promise<FoundWork | null> {
  const local = await git.tipOf(branch);
  const theirs = search.remote && (await git.resolve(`refs/remotes/${search.remote}/${branch}`));
  const isBehind = theirs && (!local || (await git.isAncestor(local, theirs)));
  const tip = isBehind ? theirs : local;
  const found = tip ? matching(search, await findTaskCommits(git, search.base, tip)) : [];
  if (!tip || found.length === 0) return null;
  return { tip, found, pushed: theirs && (await git.isAncestor(theirs, tip)) ? theirs : null };
}

/** The tasks that the base's own history names, as it does after most kinds of merge. */
export async function findMerged(git: Git, search: Search): Promise<FoundCommit[]> {
  return matching(search, await findRecentTaskCommits(git, search.base)).map((found) => ({ ...found, isMerged: true }));
}

/** The one branch, of whatever name, that ends in one of the tasks. The person may have named it in another clone. */
export async function findNamedBranch(git: Git, search: Search, notThese: readonly string[]): Promise<string | null> {
  const folders = ['refs/heads/', ...(search.remote ? [`refs/remotes/${search.remote}/`] : [])];
  const labels = search.tasks.map((task) => taskLabel({ ...task, plan: search.name }));
  const names = new Set<string>();
  for (const { ref, message } of await unmergedBranches(git, search.base, folders)) {
    // A squash merge names many tasks, and the branch that it is on is not theirs.
    const [label = '', ...others] = trailerValues(message, 'Task');
    const name = ref.slice(folders.findLast((folder) => ref.startsWith(folder))?.length);
    if (others.length === 0 && labels.includes(label) && !notThese.includes(name)) names.add(name);
  }
  return names.size === 1 ? ([...names][0] ?? null) : null;
}

function matching({ name, tasks }: Search, commits: readonly TaskCommit[]): FoundCommit[] {
  const byLabel = new Map(commits.map((commit) => [commit.label, commit]));
  return tasks.flatMap((task) => {
    const match = byLabel.get(taskLabel({ ...task, plan: name }));
    return match ? [{ address: task.address, commit: match.commit, ...recordOf(match) }] : [];
  });
}
