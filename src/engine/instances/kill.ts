import { existsSync, rmSync } from 'node:fs';
import { messageOf } from '../../errors.ts';
import { listCheckouts } from '../../git/checkout.ts';
import { changesBetween, GITLINK_MODE } from '../../git/diff.ts';
import { Git } from '../../git/git.ts';
import { saveWork, unpinTree } from '../../git/saved.ts';
import { readSetup } from '../../git/setup-mark.ts';
import { withoutSetup } from '../../git/setup-trees.ts';
import { takeSnapshot } from '../../git/snapshot.ts';
import { dirtySubmodules } from '../../git/submodules.ts';
import { firstLine, shortId } from '../../text/words.ts';
import { worktreeGit } from '../site.ts';
import { stop } from './agent.ts';
import type { InstanceJob } from './instances.ts';

/** Always works. A worktree whose work cannot all be saved is left where it is. */
export async function kill(job: InstanceJob): Promise<string> {
  const { engine, instance, worktree, folder } = job;
  await stop(job);
  const facts = [`Killed "${instance.title}".`];
  try {
    const saved = existsSync(worktree) ? await save(job) : { id: null, isWhole: true };
    if (saved.id) facts.push(`Its work is saved: klique recover ${saved.id}.`);
    if (saved.isWhole) {
      facts.push(...(await removeWorktree(job)));
      rmSync(folder, { recursive: true, force: true });
    } else {
      await worktreeGit(job).run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
      facts.push(`${worktree} stays, as it holds a repository or a submodule with work of its own.`);
    }
  } catch (error) {
    facts.push(`${worktree} stays, as it could not be cleared away: ${firstLine(messageOf(error))}`);
  }
  engine.instances.save(engine.instances.all.filter(({ id }) => id !== instance.id));
  return facts.join(' ');
}

async function save(job: InstanceJob): Promise<{ id: string | null; isWhole: boolean }> {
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
  const isWhole = inner.length === 0 && changes.every(({ after }) => after.mode !== GITLINK_MODE);
  if (changes.length === 0 && head === base.commit) return { id: null, isWhole };
  const commit = await saveWork(git, {
    name: `${id}/killed`,
    reason: `Instance ${title} — its work`,
    tree,
    parents: [base.commit, head],
  });
  return { id: shortId(commit), isWhole };
}

/** The branch that klique made goes too, unless it has commits or somebody has checked it out. */
async function removeWorktree({ repo, env, worktree, instance }: InstanceJob): Promise<string[]> {
  const { id, base, own_branch: branch } = instance;
  const git = new Git(repo, env);
  const removal = ['worktree', 'remove', '--force', '--force', worktree];
  await (existsSync(worktree) ? git.run(removal) : git.attempt(removal));
  await unpinTree(git, `${id}/setup`);
  const tip = branch && (await git.resolve(`refs/heads/${branch}`));
  const isInUse = (await listCheckouts(git)).some((checkout) => checkout.branch === branch);
  if (tip !== base.commit || isInUse) return tip ? [`The branch ${branch} stays.`] : [];
  await git.run(['update-ref', '-d', `refs/heads/${branch}`, tip]);
  return [];
}
