import { existsSync } from 'node:fs';
import type { Params } from '../../protocol/methods.ts';
import { formerPlacesOf } from '../../store/moved-repo.ts';
import { Git } from '../../system/git/git.ts';
import { findGitFolder, link, registeredWorktrees, requireRepository } from '../../system/git/worktrees/links.ts';
import { relinkSubmodules } from '../../system/git/worktrees/submodules.ts';
import { openQuestions } from '../../workflow/queries.ts';
import { AD_HOC } from '../loop/environments.ts';
import type { Runs } from '../loop/runs.ts';

/** Follows a repository that was renamed or moved: its runs and instances go on in the new place. */
export async function relocate(runs: Runs, { repo, env }: Params<'relocate'>): Promise<void> {
  const { stored } = runs;
  const common = requireRepository(repo);
  for (const former of formerPlacesOf(repo, stored)) {
    const ids = [...stored.list(), ...stored.instances].flatMap((one) => (one.repo === former ? one.id : []));
    // All worktrees are linked now, since an agent may be at work in one, and git fails there until then.
    for (const { worktree } of registeredWorktrees(common)) {
      const isOurs = ids.some((id) => worktree.includes(`${id}/`)) && existsSync(`${worktree}/.git`);
      const gitFolder = isOurs && findGitFolder(common, worktree);
      if (!gitFolder) continue;
      link(worktree, gitFolder);
      await relinkSubmodules(new Git(worktree, env), gitFolder);
    }
    for (const id of [...ids, AD_HOC]) await runs.environments.followMove(id, former, repo);
    runs.moveRepo(former, repo);
    for (const [plan, run] of Object.entries(runs.unfinished).filter(([, { id }]) => ids.includes(id))) {
      const text = `The repository has moved from ${former} to ${repo}.`;
      runs.note(plan, text);
      for (const { id } of openQuestions(run).filter(({ kind }) => kind === 'error')) {
        runs.dispatch(plan, { type: 'answered', id, choice: 'retry', text: null });
      }
    }
  }
}
