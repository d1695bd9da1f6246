import { existsSync } from 'node:fs';
import type { Push } from '../system/git/remote.ts';
import { pushRef } from '../system/git/remote.ts';
import type { Worktree } from './worktree.ts';

/** It pushes from the worktree where that has the branch, so that a pre-push hook sees the files that go out. */
export function pushBranch({ path, git, checkout }: Worktree, push: Push, hasBranch = true): Promise<void> {
  return pushRef(hasBranch && existsSync(path) ? git : checkout, push);
}
