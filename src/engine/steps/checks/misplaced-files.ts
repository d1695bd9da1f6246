import { basename } from 'node:path';
import { type Change, changesBetween, isAbsent, readablePath } from '../../../system/git/diff/diff.ts';
import { requireNothingExposed } from '../../../system/git/filters/plain-text-secrets.ts';
import { shellQuote } from '../../../text/shell-quote.ts';
import { someOf } from '../../../text/words.ts';
import { ignoredAmong } from '../../../worktree/private-files.ts';
import { isFromSetup } from '../../../worktree/setup/record.ts';
import { baseOfTask, type TaskOp } from '../../loop/op.ts';
import { takenStash } from '../../shared-git/watch.ts';

/** What a task's commit would hold and must not, or must hold and would not. */

const MAX_NAMED = 10;
/** Plans list these to say that a setting is needed, and never mean them to be committed. */
const LOCAL_SETTINGS = /^\.env(?:\.(?!example$|sample$|template$).+)?$|\.local(?:\.\w+)?$/;

/** Each is worded for the implementer. */
export async function findMisplaced(op: TaskOp, changes: readonly Change[]): Promise<string[]> {
  const stashed = await fromStash(op, changes);
  const ignored = await ignoredOfListed(op);
  return [
    ...(stashed.length > 0
      ? [
          `The change of ${someOf(stashed, MAX_NAMED)} came out of the person's stash, which all worktrees share. It is no part of this task, so undo it. Do not use git stash.`,
        ]
      : []),
    ...ignored.map(
      (path) =>
        `The task lists ${path}, but git ignores it, so no commit would hold it. If it is source, narrow the rule that \`git check-ignore -v ${shellQuote(path)}\` names. If it is generated, delete it. Otherwise report blocked.`,
    ),
  ];
}

/** A task that is committed on the person's word has had no check, and they may not know what it holds. */
export async function requireNothingDecrypted(op: TaskOp, tree: string): Promise<void> {
  const { feedback, snapshot } = op.task.work;
  if (feedback?.kind === 'obstacles' && snapshot?.tree === tree && op.task.phase === 'verifying') return;
  const changes = await changesBetween(op.worktree.git, baseOfTask(op), tree);
  await requireNothingExposed(op.worktree.git, baseOfTask(op), tree, changes);
}

/** The paths that the task does not list, and that are now as a stash entry of the person's has them. */
async function fromStash(op: TaskOp, changes: readonly Change[]): Promise<string[]> {
  const git = op.worktree.git;
  const versions = new Set<string>();
  for (const commit of [...takenStash(op.home, op.run.id), ...op.repository.stash]) {
    if (!(await git.resolve(`${commit}^{commit}`))) continue;
    // The third parent holds the untracked files.
    for (const part of [commit, await git.resolve(`${commit}^3`)].filter((one) => one !== null))
      for (const { path, after } of await changesBetween(git, `${commit}^`, part))
        if (!isAbsent(after)) versions.add(`${after.object} ${path}`);
  }
  return changes
    .filter(({ path, after }) => versions.has(`${after.object} ${path}`))
    .map(({ path }) => readablePath(path))
    .filter((path) => !isListed(op, path));
}

export function isListed(op: TaskOp, path: string): boolean {
  return listedPaths(op).some((listed) => `${path}/`.startsWith(`${listed}/`));
}

function listedPaths({ task }: TaskOp): string[] {
  return task.paths.map((path) => path.replace(/^\.\/|\/\**$/g, ''));
}

async function ignoredOfListed(op: TaskOp): Promise<string[]> {
  const ignored = await ignoredAmong(op.worktree.git, listedPaths(op));
  if (ignored.length === 0) return [];
  const local = ignored.filter((path) => isFromSetup(op.worktree.path, path) || LOCAL_SETTINGS.test(basename(path)));
  if (local.length > 0) {
    const text = `Task ${op.task.address}: git ignores ${someOf(local, MAX_NAMED)}, so what the task did there stays in ${op.worktree.path}.`;
    op.warn(text);
  }
  return ignored.filter((path) => !local.includes(path));
}
