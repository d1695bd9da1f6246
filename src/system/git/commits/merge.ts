import { requireSuccess } from '../../runner/failure.ts';
import { RAW, readablePath } from '../diff/diff.ts';
import { type Git, NO_HOOKS } from '../git.ts';
import { writeTree } from '../trees/objects.ts';
import { commitTree } from './create.ts';

// The commits passed their hooks when they were made, and a remembered resolution is one that nobody has checked.
const PLAIN = [...NO_HOOKS, '-c', 'rerere.enabled=false'];

interface Merged {
  /** It has conflict markers where the change does not apply. */
  tree: string;
  conflicts: string[];
}

/** Makes a merge commit. Like the picks below, it returns the paths that conflict, and throws on any other failure. */
export function mergeInto(git: Git, commit: string, message: string): Promise<string[]> {
  return runForConflicts(git, 'git merge', ['merge', '--quiet', '--no-ff', '--no-edit', '-m', message, commit]);
}

/** A commit that has become empty stays. */
export function cherryPick(git: Git, commits: readonly string[]): Promise<string[]> {
  const args = ['-c', 'commit.cleanup=whitespace', 'cherry-pick', '--keep-redundant-commits', ...commits];
  return runForConflicts(git, 'git cherry-pick', args);
}

/** What `mergeTrees` gives, for an older git. It needs a worktree that is on the new base. */
export async function pickIntoTree(git: Git, commit: string): Promise<Merged> {
  const conflicts = await runForConflicts(git, 'git cherry-pick', ['cherry-pick', '--no-commit', commit]);
  await git.run(['add', '--all']);
  return { tree: await writeTree(git), conflicts };
}

/** One commit's change on another tree, with no worktree. Null when git is older than 2.38. */
export async function mergeTrees(git: Git, commit: string, onto: string): Promise<Merged | null> {
  // The made-up commit gives both sides the change's parent as their merge base.
  const ours = await commitTree(git, onto, [`${commit}^`], 'The files to replay on');
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, commit];
  const { code, stdout } = await git.attempt(args, RAW);
  const [tree = '', ...paths] = stdout.split('\0').filter(Boolean);
  return (code === 0 || code === 1) && /^[0-9a-f]{40,}$/.test(tree)
    ? { tree, conflicts: paths.map(readablePath) }
    : null;
}

/** Moves a checkout's branch and files up to a commit, and overwrites no file of the person's. */
export function fastForward(git: Git, commit: string, what: string): Promise<void> {
  // With autostash, git would put the person's uncommitted edits back on top, conflicts and all.
  // With --squash among the branch's merge options, it would only stage the work.
  const args = ['-c', 'merge.autoStash=false', 'merge', '--ff-only', '--no-squash', '--no-overwrite-ignore', commit];
  return git.runLogged(args, what);
}

async function runForConflicts(git: Git, what: string, args: string[]): Promise<string[]> {
  const result = await git.attemptLogged([...PLAIN, ...args]);
  const paths = result.passed ? [] : await git.list(['diff-files', '--name-only', '--diff-filter=U', '-z']);
  if (paths.length === 0) requireSuccess(what, result);
  return [...new Set(paths)];
}
