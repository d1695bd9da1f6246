import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../errors.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import { changesBetween, GITLINK_MODE } from '../../system/git/diff/diff.ts';
import { deleteRef, detachHead } from '../../system/git/refs/refs.ts';
import { unpinTree } from '../../system/git/refs/saved.ts';
import { gitFolderOf } from '../../system/git/trees/private-index.ts';
import { removeWorktree } from '../../system/git/worktrees/commands.ts';
import { isIndexWhole } from '../../system/git/worktrees/damage.ts';
import { requireOwnWorktree } from '../../system/git/worktrees/links.ts';
import { dirtySubmodules } from '../../system/git/worktrees/submodules.ts';
import { firstLine } from '../../text/words.ts';
import { innerWork, measureWorktree, submoduleWork } from '../../worktree/inner-repositories.ts';
import { repairWorktree } from '../../worktree/repair.ts';
import { readWork, saveUnsaved } from '../../worktree/save.ts';
import { isSettingUp, readSetup } from '../../worktree/setup/record.ts';
import { stop } from './agent.ts';
import type { InstanceContext } from './context.ts';

/** This always works. A worktree whose work cannot all be saved is left where it is. */
export async function kill(context: InstanceContext): Promise<string> {
  const { instance, worktree } = context;
  const { path, git } = worktree;
  await stop(context);
  const facts = [`Killed "${instance.title}".`];
  try {
    requireOwnWorktree(worktree.repo, path);
    await repairWorktree(worktree);
    // Nobody has been in one that git never finished filling.
    const hasWork = existsSync(path) && (!isSettingUp(path) || (await isIndexWhole(git)));
    const saved = hasWork ? await saveAll(context) : { id: null, isWhole: true };
    const isLocked = hasWork && existsSync(join(gitFolderOf(path), 'locked'));
    if (saved.id) facts.push(`Its work is saved: klique recover ${saved.id}.`);
    if (saved.isWhole && !isLocked) {
      facts.push(...(await clearAway(context)));
      await rm(worktree.folder, { recursive: true, force: true });
    } else {
      await detachHead(git);
      facts.push(
        `${path} stays, as it ${isLocked ? 'is locked' : 'holds a repository or a submodule with work of its own'}.`,
      );
    }
  } catch (error) {
    facts.push(`${path} stays, as it could not be cleared away: ${firstLine(messageOf(error))}`);
  }
  context.forget();
  return facts.join(' ');
}

async function saveAll({ instance, worktree }: InstanceContext): Promise<{ id: string | null; isWhole: boolean }> {
  const { id, title, base } = instance;
  const { path, git, checkout } = worktree;
  const work = await readWork(git);
  const changes = await changesBetween(git, base.commit, work.tree);
  const isWhole =
    work.nested.length === 0 &&
    (await dirtySubmodules(git)).every((submodule) => readSetup(path)?.dirty.includes(submodule)) &&
    changes.every(({ after }) => after.mode !== GITLINK_MODE) &&
    // No snapshot shows a repository in an ignored folder, or a submodule's other branches and its stash.
    !(await innerWork(git, (await measureWorktree(path)).links, checkout)) &&
    !(await submoduleWork(git, gitFolderOf(path), checkout));
  if (changes.length === 0 && (work.head ?? base.commit) === base.commit && !work.staged) return { id: null, isWhole };
  return { id: await saveUnsaved(git, work, `${id}/killed`, `Instance ${title} — its work`, base.commit), isWhole };
}

/** The branch that klique made goes too, unless it has commits or somebody has checked it out. */
async function clearAway({ instance, worktree }: InstanceContext): Promise<string[]> {
  const { base, own_branch: branch } = instance;
  const git = worktree.checkout;
  await removeWorktree(git, worktree.path);
  await unpinTree(git, worktree.setupPin);
  const tip = branch && (await git.tipOf(branch));
  const isInUse = (await listCheckouts(git)).some((checkout) => checkout.branch === branch);
  if (tip !== base.commit || isInUse) return tip ? [`The branch ${branch} stays.`] : [];
  await deleteRef(git, `refs/heads/${branch}`, tip);
  return [];
}
