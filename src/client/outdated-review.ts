import { StateFile } from '../store/state-file.ts';
import { Git } from '../system/git/git.ts';
import type { GivenWork } from '../workflow/state.ts';
import { workOfInstance, workOfRef } from '../worktree/current-tree.ts';
import { type Context, toolEnv } from './context.ts';

/** Whether the work is no longer what was reviewed, or is gone. */
export async function isOutdated(context: Context, repo: string, { of, commit, tree }: GivenWork): Promise<boolean> {
  const git = new Git(repo, toolEnv(context));
  if (of.kind === 'branch') return (await workOfRef(git, of.ref))?.commit !== commit;
  const instance = new StateFile(context.home).instances.find(({ id }) => id === of.id);
  const now = instance && (await workOfInstance(git, instance));
  // An instance that has only committed the reviewed files still has the same work.
  return now?.tree !== tree || now.gaps.length > 0;
}
