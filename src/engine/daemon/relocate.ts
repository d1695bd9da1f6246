import { existsSync } from 'node:fs';
import type { Params } from '../../protocol/methods.ts';
import { formerPlacesOf } from '../../store/moved-repo.ts';
import { Git } from '../../system/git/git.ts';
import { findGitFolder, link, registeredWorktrees, requireRepository } from '../../system/git/git-folders.ts';
import { relinkSubmodules } from '../../system/git/submodules.ts';
import { openQuestions } from '../../workflow/queries.ts';
import type { Engine } from '../engine.ts';
import { AD_HOC } from '../loop/environments.ts';

/** Follows a repository that was renamed or moved: its runs and instances go on in the new place. */
export async function relocate(engine: Engine, { repo, env }: Params<'relocate'>): Promise<void> {
  const { stored } = engine;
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
    for (const id of [...ids, AD_HOC]) await engine.environments.followMove(id, former, repo);
    engine.moveRepo(former, repo);
    for (const [plan, run] of Object.entries(engine.unfinished).filter(([, { id }]) => ids.includes(id))) {
      const text = `The repository has moved from ${former} to ${repo}.`;
      engine.dispatch(plan, { type: 'noted', key: null, text, isWarning: false });
      for (const { id } of openQuestions(run).filter(({ kind }) => kind === 'error')) {
        engine.dispatch(plan, { type: 'answered', id, choice: 'retry', text: null });
      }
    }
  }
}
