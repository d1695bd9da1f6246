import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../errors.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import { isIndexWhole } from '../../system/git/damage.ts';
import { changesBetween, GITLINK_MODE } from '../../system/git/diff/diff.ts';
import { Git } from '../../system/git/git.ts';
import { unpinTree } from '../../system/git/saved.ts';
import { dirtySubmodules } from '../../system/git/submodules.ts';
import { gitFolderOf } from '../../system/git/trees/private-index.ts';
import { withoutSetup } from '../../system/git/trees/setup-trees.ts';
import { takeSnapshot } from '../../system/git/trees/snapshot.ts';
import { firstLine, shortId } from '../../text/words.ts';
import { checkoutGit, worktreeGit } from '../../worktree/context.ts';
import { dropWorktree } from '../../worktree/create.ts';
import { repairWorktree } from '../../worktree/repair.ts';
import { isSettingUp, readSetup } from '../../worktree/setup/record.ts';
import { innerWork, submoduleWork } from '../clean/inner-repositories.ts';
import { measure } from '../clean/measure.ts';
import { save as saveUnsaved, stagedOnly } from '../clean/unsaved-work.ts';
import { stop } from './agent.ts';
import type { InstanceContext } from './instances.ts';

/** Always works. A worktree whose work cannot all be saved is left where it is. */
export async function kill(job: InstanceContext): Promise<string> {
  const { engine, instance, worktree, folder } = job;
  await stop(job);
  const facts = [`Killed "${instance.title}".`];
  try {
    await repairWorktree(job, { pin: `${instance.id}/setup` });
    // Nobody has been in one that git never finished filling.
    const hasWork = existsSync(worktree) && (!isSettingUp(worktree) || (await isIndexWhole(worktreeGit(job))));
    const saved = hasWork ? await save(job) : { id: null, isWhole: true };
    const isLocked = hasWork && existsSync(join(gitFolderOf(worktree), 'locked'));
    if (saved.id) facts.push(`Its work is saved: klique recover ${saved.id}.`);
    if (saved.isWhole && !isLocked) {
      facts.push(...(await removeWorktree(job)));
      await rm(folder, { recursive: true, force: true });
    } else {
      await worktreeGit(job).run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
      const why = isLocked ? 'is locked' : 'holds a repository or a submodule with work of its own';
      facts.push(`${worktree} stays, as it ${why}.`);
    }
  } catch (error) {
    facts.push(`${worktree} stays, as it could not be cleared away: ${firstLine(messageOf(error))}`);
  }
  engine.instances.save(engine.instances.all.filter(({ id }) => id !== instance.id));
  return facts.join(' ');
}

async function save(job: InstanceContext): Promise<{ id: string | null; isWhole: boolean }> {
  const { id, title, base } = job.instance;
  const git = worktreeGit(job);
  const setup = readSetup(job.worktree);
  const { whole, nested } = await takeSnapshot(git);
  const head = (await git.resolve('HEAD')) ?? base.commit;
  const tree = setup ? await withoutSetup(git, whole, head, setup) : whole;
  const changes = await changesBetween(git, base.commit, tree);
  const inner = [...nested, ...(await dirtySubmodules(git))].filter(
    (path) => !setup?.nested.includes(path) && !setup?.dirty.includes(path),
  );
  const isWhole =
    inner.length === 0 && changes.every(({ after }) => after.mode !== GITLINK_MODE) && !(await hasHiddenWork(job));
  const staged = await stagedOnly(git, [tree, whole]);
  if (changes.length === 0 && head === base.commit && !staged) return { id: null, isWhole };
  const reason = `Instance ${title} — its work`;
  return { id: shortId(await saveUnsaved(git, { head, tree, staged }, `${id}/killed`, reason, base.commit)), isWhole };
}

/** What no snapshot shows: a repository in an ignored folder, or a submodule's other branches and its stash. */
async function hasHiddenWork(job: InstanceContext): Promise<boolean> {
  const [git, checkout] = [worktreeGit(job), checkoutGit(job)];
  const links: string[] = [];
  await measure(job.worktree, (path) => {
    if (basename(path) === '.git' && dirname(path) !== job.worktree) links.push(path);
  });
  return Boolean(
    (await innerWork(git, links, checkout)) ?? (await submoduleWork(git, gitFolderOf(job.worktree), checkout)),
  );
}

/** The branch that klique made goes too, unless it has commits or somebody has checked it out. */
async function removeWorktree({ repo, env, worktree, instance }: InstanceContext): Promise<string[]> {
  const { id, base, own_branch: branch } = instance;
  const git = new Git(repo, env);
  await dropWorktree(git, worktree);
  await unpinTree(git, `${id}/setup`);
  const tip = branch && (await git.resolve(`refs/heads/${branch}`));
  const isInUse = (await listCheckouts(git)).some((checkout) => checkout.branch === branch);
  if (tip !== base.commit || isInUse) return tip ? [`The branch ${branch} stays.`] : [];
  await git.run(['update-ref', '-d', `refs/heads/${branch}`, tip]);
  return [];
}
