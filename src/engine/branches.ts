import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { KliqueError } from '../errors.ts';
import { type Base, listCheckouts, requireBranchName } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { findTaskCommits, taskLabel } from '../git/trailers.ts';
import type { Home } from '../store/layout.ts';
import { count } from '../text/words.ts';
import type { FoundCommit, OutlineTask } from '../workflow/events.ts';
import { branchName, sectionsOf } from '../workflow/reconcile.ts';
import type { Flags, Run } from '../workflow/state.ts';
import type { Engine } from './engine.ts';

interface NewRun {
  plan: string;
  name: string;
  topic: string;
  base: Base;
  flags: Flags;
  tasks: readonly OutlineTask[];
}

/** Checks that a new run may use its branches, and finds the tasks that they hold already. */
export async function inspectBranches(engine: Engine, git: Git, run: NewRun) {
  const sections = sectionsOf(run.tasks);
  const found = new Map<string, FoundCommit>();
  const remarks: string[] = [];
  for (const section of sections) {
    const branch = branchName(run.topic, run.flags, section, sections.length);
    await requireBranchName(git, branch);
    await requireFree(git, engine.home, branch, engine.otherRuns(run.plan), 'Or choose another branch with --branch.');
    const rival = Object.entries(engine.unfinished).find(
      ([plan, other]) =>
        plan !== run.plan &&
        other.repo === git.folder &&
        (other.mode !== 'stopped' || other.tasks.some(({ work }) => work)) &&
        other.deliveries.some((delivery) => delivery.branch === branch),
    );
    if (rival)
      throw new KliqueError(`The unfinished run of ${rival[1].name} uses ${branch}.`, 'Choose another with --branch.');

    const tip = await git.resolve(`refs/heads/${branch}`);
    if (!tip || (await git.isAncestor(tip, run.base.commit))) continue;
    const commits = new Map((await findTaskCommits(git, run.base.commit, tip)).map((commit) => [commit.label, commit]));
    for (const { address, title, occurrence } of run.tasks) {
      const match = commits.get(taskLabel({ plan: run.name, title, occurrence }));
      if (match) found.set(address, { address, commit: match.commit, overrides: match.overrides });
    }
    const ahead = Number(await git.run(['rev-list', '--count', `${run.base.commit}..${tip}`]));
    remarks.push(
      `${branch} exists already, with ${count(ahead, 'commit')} beyond ${run.base.name}. The run goes on from there.`,
    );
  }
  return { found: [...found.values()], remarks };
}

/**
 * Refuses a branch that one of the person's checkouts is on, or another unfinished run's worktree, whichever checkout
 * that run came from. Returns the other worktrees of klique's that are on it.
 */
export async function requireFree(
  git: Git,
  home: Home,
  branch: string,
  others: readonly Run[],
  cure: string,
): Promise<string[]> {
  const holders = (await listCheckouts(git)).filter((checkout) => checkout.branch === branch).map(({ path }) => path);
  const foreign = holders.find((path) => existsSync(path) && !path.startsWith(`${realpathSync(home.worktrees)}/`));
  if (foreign) {
    const cause = `${branch} is checked out in ${foreign}, and klique leaves your checkouts alone.`;
    throw new KliqueError(cause, `Switch that checkout to another branch. ${cure}`);
  }
  const isLive = (run: Run) => existsSync(run.repo) && (run.mode !== 'stopped' || run.tasks.some(({ work }) => work));
  const rival = others.find((run) => isLive(run) && holders.some((path) => dirname(path).endsWith(`-${run.id}`)));
  if (rival)
    throw new KliqueError(
      `The unfinished run of ${rival.name} in ${rival.repo} uses ${branch}.`,
      `Finish that run first. ${cure}`,
    );
  return holders;
}
