import { KliqueError } from '../../errors.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import { type Base, requireBranchName } from '../../system/git/checkout.ts';
import { countCommits } from '../../system/git/commits/log.ts';
import type { Git } from '../../system/git/git.ts';
import { count, someOf } from '../../text/words.ts';
import { branchName, tasksOf } from '../../workflow/delivery/deliveries.ts';
import type { FoundBranch, FoundCommit, Reading } from '../../workflow/events.ts';
import { deliveryIdsOf } from '../../workflow/run/reconcile.ts';
import { matchTasks } from '../../workflow/run/task-identity.ts';
import type { Flags, Run, TaskFacts } from '../../workflow/state.ts';
import { requireFree, rivalFor } from '../branches/claims.ts';
import { findMerged, findNamedBranch, findWork } from '../branches/found-work.ts';
import type { Runs } from '../loop/runs.ts';

interface NewRun {
  plan: string;
  name: string;
  topic: string;
  base: Base;
  flags: Flags;
  reading: Reading;
  isFresh: boolean;
  remote: string | null;
}

/** Checks that a new run may use its branches, and finds the tasks that git holds already. */
export async function inspectBranches(runs: Runs, git: Git, run: NewRun) {
  const { base, reading, isFresh } = run;
  const ids = deliveryIdsOf(reading);
  const search = { name: run.name, base: base.commit, tasks: reading.tasks, remote: isFresh ? null : run.remote };
  const looksAround = !isFresh && reading.deliveries.some(({ section }) => section !== null);
  const found = new Map<string, FoundCommit>(
    (looksAround ? await findMerged(git, search) : []).map((one) => [one.address, one]),
  );
  const branches: FoundBranch[] = [];
  const remarks: string[] = [];
  for (const delivery of reading.deliveries) {
    const own = { ...search, tasks: reading.tasks.filter((_, index) => ids[index] === delivery.id) };
    if (own.tasks.every(({ address }) => found.has(address))) continue;
    const isCompleted = delivery.tracked?.marked === 'completed';
    if (isCompleted) requireSameSection(runs.run(run.plan), delivery.id, own.tasks);
    const proposed = branchName(run.topic, run.flags, delivery, reading.deliveries.length);
    const mayBeNamed = looksAround && !run.flags.branch && !(await findWork(git, own, proposed));
    const notThese = [base.name, base.name.replace(/^[^/]*\//, ''), 'main', 'master'];
    const branch = (mayBeNamed && (await findNamedBranch(git, own, notThese))) || proposed;
    if (!isCompleted) await requireUsable(runs, git, run, branch);

    const work = await findWork(git, own, branch);
    if (work) branches.push({ id: delivery.id, branch, tip: work.tip, pushed: work.pushed });
    for (const commit of work?.found ?? []) found.set(commit.address, commit);
    if (isCompleted) {
      const unseen = own.tasks.flatMap(({ address }) => (found.has(address) ? [] : address));
      const why = `${tasksJsonPath(run.name)} says that PR ${delivery.id} is completed`;
      if (unseen.length > 0) remarks.push(`Task ${someOf(unseen, 12)} is not run, as ${why}.`);
      continue;
    }
    const tip = work?.tip ?? (await git.tipOf(branch));
    const ahead = tip ? await countCommits(git, { tip, not: [base.commit] }) : 0;
    if (ahead === 0) continue;
    const where = work?.pushed === tip ? ` on ${run.remote}` : '';
    remarks.push(
      `${branch} exists already${where}, with ${count(ahead, 'commit')} beyond ${base.name}. The run goes on from there.`,
    );
  }
  return { found: [...found.values()], branches, remarks };
}

/** A `completed` that klique wrote for other tasks would pass these over without a word. */
function requireSameSection(earlier: Run | undefined, id: string, tasks: readonly TaskFacts[]): void {
  const before = earlier?.deliveries.find((delivery) => delivery.id === id);
  if (!earlier || before?.record !== 'done' || matchTasks(tasksOf(earlier, before), tasks).some(Boolean)) return;
  throw new KliqueError(
    `${tasksJsonPath(earlier.name)} says that PR ${id} is completed, but that was a section with other tasks.`,
    'Delete the file, or set that status to "pending". If these tasks are done too, take their section out of the plan.',
  );
}

async function requireUsable(runs: Runs, git: Git, run: NewRun, branch: string): Promise<void> {
  const others = runs.otherRuns(run.plan);
  await requireBranchName(git, branch);
  await requireFree(git, runs.home, branch, others, 'Or choose another branch with --branch.');
  const rival = rivalFor(branch, git.folder, others);
  if (rival)
    throw new KliqueError(`The unfinished run of ${rival.name} uses ${branch}.`, 'Choose another with --branch.');
}
