import { remarksOnLeftOut, remarksOnUnbuilt } from '../../plan/remarks.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import { packageOf } from '../../project/plans/package-folder.ts';
import type { Base } from '../../system/git/checkout.ts';
import { countCommits } from '../../system/git/commits/log.ts';
import { hasUncommitted } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { listRefs } from '../../system/git/refs/refs.ts';
import type { GivenWork, Remark } from '../../workflow/state.ts';
import { remarksOnBase } from '../branches/base-remarks.ts';
import { remarksOnEnvironment } from './environment-remarks.ts';

interface NewRun {
  file: PlanFile;
  name: string;
  base: Base;
  isFresh: boolean;
  /** The remote that gets the pull requests. */
  remote: string | null;
  /** The config's. */
  warnings: readonly string[];
}

/** What the person should know before a new run, and can see in neither the plan nor the config. */
export async function remarksOn(git: Git, { file, name, base, isFresh, remote, warnings }: NewRun): Promise<Remark[]> {
  const isUncommitted = file.plan.format !== null && !(await git.resolve(`${base.commit}:${name}`));
  const unpushed = remote ? await countUnpushed(git, base, remote) : 0;
  const ofPlan = file.plan.warnings.map(({ line, message }) => `${name}:${line}: ${message}`);
  const paths = file.plan.tasks.flatMap(({ done, files }) => (done ? [] : files.map(({ path }) => path)));
  return [
    ...remarkOnFolder(file, git.folder),
    ...(await remarksOnEnvironment(git, base.commit)),
    ...(isUncommitted
      ? [
          `${name} is not committed on ${base.name}, so progress stays in klique's state and is not written to the plan.`,
        ]
      : []),
    ...(isFresh
      ? ['With --fresh, tasks that a local branch holds, or that a tracker gives as done, still count as done.']
      : []),
    ...remarksOnUnbuilt(file.plan),
    ...remarksOnLeftOut(file.plan.tasks),
    ...(await remarksOnBase(
      git,
      base,
      remote,
      paths.filter((path) => path !== name),
    )),
    ...(remote && unpushed > 0 ? [{ commits: unpushed, base: base.name, remote }] : []),
    ...[...warnings, ...ofPlan].map((warning) => `Warning: ${warning}`),
  ];
}

/** The remarks on a plan, its base and its branches do not bear on given work. */
export async function remarksOnReview(git: Git, work: GivenWork, warnings: readonly string[]): Promise<Remark[]> {
  const isCheckedOut = !work.has_uncommitted && (await git.resolve('HEAD')) === work.commit;
  return [
    ...(await remarksOnEnvironment(git, work.tree)),
    ...(isCheckedOut && (await hasUncommitted(git))
      ? ['Your checkout is on this commit, and has uncommitted changes. Those are not reviewed.']
      : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

function remarkOnFolder({ path, folder }: PlanFile, repo: string): string[] {
  const own = packageOf(path, repo);
  if (folder) return [`The plan's paths and checks are taken from ${folder}/. "setup" and "verify" run at the root.`];
  return own ? [`The plan's paths and checks are taken from the repository's root, not from ${own}/.`] : [];
}

async function countUnpushed(git: Git, base: Base, remote: string): Promise<number> {
  // A remote that has never been fetched tells nothing.
  if ((await listRefs(git, [`refs/remotes/${remote}/`])).length === 0) return 0;
  return countCommits(git, { tip: base.commit, not: [], notOnRemote: remote });
}
