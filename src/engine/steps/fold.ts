import { commitTree } from '../../system/git/commits/create.ts';
import { type Commit, listCommits } from '../../system/git/commits/log.ts';
import { type Change, changesBetween, type Entry, isAbsent, readablePath } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { pinObjects } from '../../system/git/refs/saved.ts';
import { mergeBlobs } from '../../system/git/trees/merge-blobs.ts';
import { editTree } from '../../system/git/trees/private-index.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { Fold } from '../../workflow/state/delivery.ts';
import type { Task } from '../../workflow/state.ts';
import { levelOf } from '../../workflow/task/alerts.ts';
import { isToFold, mayFold } from '../../workflow/task/folding.ts';
import { baseOfTask, type TaskOp, taskTag } from '../loop/op.ts';
import { removedSecrets, secretsIn } from '../secrets/in-trees.ts';
import { localSecrets } from '../secrets/local-secrets.ts';
import { checkedTree } from './landing.ts';

// Works out what the earlier commits of a branch would be with a task's change of some files in them. It only makes
// objects. The branch is then rewound, and they are replayed in place of the commits that it had.

/** A commit that may be rewritten. `versions` has the folded files that are to differ in it. */
interface Earlier {
  task: Task;
  commit: string;
  changes: Map<string, Change>;
  versions: Map<string, Entry>;
}

/** Null when the task's new commit holds nothing that belongs in an earlier one. */
export async function planFold(op: TaskOp, { commit, tree }: Commit): Promise<Fold | null> {
  const { run, task } = op;
  const { git } = op.worktree;
  if (!mayFold(run, task)) return null;
  const changes = await changesBetween(git, baseOfTask(op), tree);
  const isScanned = levelOf(run.settings.alerts, 'secret') !== 'off';
  const removed = isScanned ? await removedSecrets(git, commit, changes, await localSecrets(op.worktree)) : [];
  const withSecret = new Set(removed.flatMap(({ places }) => places.map(({ path }) => path)));
  // A private file is a secret whatever it holds.
  const alerted = tasksOf(run, op.delivery).flatMap(({ alerts }) => alerts.filter(({ kind }) => kind === 'secret'));
  const isWanted = ({ path, after }: Change) =>
    isToFold(task, readablePath(path)) || (isAbsent(after) && alerted.some((one) => one.path === readablePath(path)));
  const folded = changes.filter((change) => isWanted(change) || withSecret.has(readablePath(change.path)));
  if (folded.length === 0) return null;

  const earlier = await rewritable(op);
  const values = new Set(removed.map(({ value }) => value));
  const hadSecret = async (change: Change) =>
    (await secretsIn(git, [change], 'before')).some(({ value }) => values.has(value));
  const paths: string[] = [];
  const into = new Set<Earlier>();
  for (const change of folded) {
    const steps = await carryBack(git, change, earlier, isWanted(change) ? null : hadSecret);
    for (const { at, version } of steps) {
      at.versions.set(change.path, version);
      if (at.changes.has(change.path)) into.add(at);
    }
    if (steps.length > 0) paths.push(readablePath(change.path));
  }
  if (paths.length === 0) return null;
  const own = { key: task.key, commit, replacement: commit, part: 'source' } as const;
  return { paths, commits: [...(await filteredCommits(op, earlier, into)), own] };
}

/** The commits of tasks that lead up to this one, oldest first, as far back as no remote has them. */
async function rewritable(op: TaskOp): Promise<Earlier[]> {
  const { run, delivery } = op;
  const { git } = op.worktree;
  const not = [baseOf(run, delivery).commit, ...(delivery.pushed ? [delivery.pushed] : [])];
  const commits = await listCommits(git, { tip: baseOfTask(op), not, notOnRemote: '*', only: 'first-parent' });
  const earlier: Earlier[] = [];
  for (const commit of commits.reverse()) {
    const task = tasksOf(run, delivery).find((one) => one.commit === commit);
    if (!task) break;
    const changes = await changesBetween(git, `${commit}^`, commit);
    earlier.unshift({ task, commit, changes: new Map(changes.map((one) => [one.path, one])), versions: new Map() });
  }
  return earlier;
}

/**
 * The file's new version in each commit, from the newest back to the oldest that changed it and can take the change.
 * With `hadSecret` it goes back to the commit that added the secret, or not at all.
 */
async function carryBack(
  git: Git,
  { path, after }: Change,
  earlier: readonly Earlier[],
  hadSecret: ((change: Change) => Promise<boolean>) | null,
): Promise<{ at: Earlier; version: Entry }[]> {
  const steps: { at: Earlier; version: Entry }[] = [];
  let reached = 0;
  let version: Entry | null = after;
  for (const at of earlier.toReversed()) {
    if (!version) break;
    steps.push({ at, version });
    const change = at.changes.get(path);
    if (!change) continue;
    reached = steps.length;
    if (isAbsent(change.before) || (hadSecret && !(await hadSecret(change)))) return steps;
    version = await withoutChange(git, version, change);
  }
  return hadSecret ? [] : steps.slice(0, reached);
}

/** The version as it would be had a commit not made this change. Null when the two touch the same lines. */
async function withoutChange(git: Git, version: Entry, { before, after }: Change): Promise<Entry | null> {
  if (isAbsent(version)) return version;
  if (![version, before, after].every(({ mode }) => mode.startsWith('100'))) return null;
  const object = await mergeBlobs(git, before.object, after.object, version.object);
  return object ? { mode: version.mode === after.mode ? before.mode : version.mode, object } : null;
}

async function filteredCommits(op: TaskOp, earlier: readonly Earlier[], into: Set<Earlier>): Promise<Fold['commits']> {
  const { git } = op.worktree;
  const commits: Fold['commits'] = [];
  let parent: string | undefined;
  for (const one of earlier.filter(({ versions }) => versions.size > 0)) {
    const { task, commit, versions } = one;
    const edits = [...versions].map(([path, entry]) => ({ ...entry, path }));
    const parents = [parent ?? `${commit}^`];
    const filter = async (tree: string) =>
      commitTree(git, await editTree(git, tree, edits), parents, 'The work of a task, with a later fix folded in');
    // A replay takes the work without its marks of progress, and the next commit stands on the work with them.
    const replacement = await filter(await checkedTree({ ...op, key: task.key }, git, commit));
    parent = await filter(commit);
    await pinObjects(git, taskTag({ run: op.run, key: task.key }), [replacement]);
    commits.push({ key: task.key, commit, replacement, part: into.has(one) ? 'target' : 'between' });
  }
  return commits;
}
