import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Base } from '../../system/git/checkout.ts';
import { findTaskCommits, taskLabel } from '../../system/git/commits/trailers.ts';
import type { Git } from '../../system/git/git.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { someOf } from '../../text/words.ts';
import { deliveryOf } from '../../workflow/delivery/deliveries.ts';
import type { FoundCommit, OutlineTask } from '../../workflow/events.ts';
import { awaitsBase, hasBegun, isActive } from '../../workflow/queries.ts';
import { matchTasks } from '../../workflow/run/task-identity.ts';
import type { Flags, Run, Task } from '../../workflow/state.ts';
import { lostCommitError, lostCommitOf } from '../branches/lost-commit.ts';

/** What a plan's stored run means for a new `klique run`: whether it goes on, and if not, what carries over. */
export class EarlierRun {
  private readonly matches: (Task | undefined)[];
  /** The file may hold another plan by now, which shares only an "Update the docs" with the old one. */
  private readonly isSamePlan: boolean;

  constructor(
    private readonly run: Run,
    private readonly request: Params<'run'>,
    private readonly tasks: readonly OutlineTask[],
  ) {
    this.matches = matchTasks(
      run.tasks.filter(({ extra }) => !extra),
      tasks,
    );
    const kept = this.matches.filter((task) => task && !task.stale).length;
    this.isSamePlan =
      run.mode !== 'finished' || kept * 2 > run.tasks.filter(({ stale, extra }) => !stale && !extra).length;
  }

  /** A run that stopped before any work, or whose place is taken, hands nothing on. */
  get flags(): Flags {
    const { run, request } = this;
    return request.fresh || stoppedBeforeWork(run) || !this.isSamePlan || run.repo !== request.repo ? {} : run.flags;
  }

  /** Throws when it can neither go on as asked nor be replaced. */
  async goesOn(git: Git, currentBase: () => Promise<Base>): Promise<boolean> {
    const { run, request } = this;
    const isElsewhere = run.repo !== request.repo;
    const changed = (['branch', 'base'] as const).find((flag) => {
      const stored = [run.flags[flag], flag === 'base' ? run.base.name : run.deliveries[0]?.branch];
      return request.flags[flag] !== undefined && !stored.includes(request.flags[flag]);
    });
    // A new run would lose its place and what it stands on, and a no to that would lose the plan.
    if (run.queue?.status === 'waiting' && run.confirmed && !isElsewhere && (changed || request.fresh)) {
      const cure = `To use --${changed ?? 'fresh'}, first: klique queue remove ${shellQuote(run.name)}`;
      throw new KliqueError(`${run.name} is in the queue already.`, cure);
    }
    // A run that waits in the queue has no use for the commit that its base had then.
    const needsBase = run.mode !== 'finished' && !(awaitsBase(run) && run.queue?.status === 'waiting');
    const lost = needsBase && !isElsewhere && (await lostCommitOf(git, run));
    if (lost) {
      if (!hasBegun(this.run) || (request.fresh && run.mode === 'stopped')) return false;
      throw lostCommitError(run, lost);
    }
    if (run.mode === 'finished') {
      if (isElsewhere || request.fresh || !this.isSamePlan || (await this.isOutdated(git, await currentBase())))
        return false;
    } else if (!hasBegun(this.run) && !isElsewhere) {
      // The person may have skipped tasks at the start question. Otherwise a new run costs nothing, and has today's base.
      return run.mode !== 'stopped' && !changed && !request.fresh;
    } else if (request.fresh || isElsewhere) {
      const active = run.tasks.find(isActive);
      if ((request.fresh || !hasBegun(this.run)) && run.mode === 'stopped' && !active) return false;
      if (isElsewhere && !existsSync(run.repo)) return false;
      const plan = shellQuote(run.name);
      const steps = [
        run.mode !== 'stopped' && `klique stop ${plan}`,
        active && `klique task reset ${active.address} --plan ${plan}`,
      ].filter(Boolean);
      const cure =
        steps.length > 0
          ? `To give it up, run there: ${steps.join(' && ')}. Then use --fresh.`
          : 'Add --fresh to give it up.';
      throw new KliqueError(`${run.name} has an unfinished run in ${run.repo}.`, cure);
    }
    if (!changed) return true;
    const cure = `Leave out --${changed} to go on with it, or add --fresh to start a new run.`;
    throw new KliqueError(`This run of ${run.name} has begun, so its ${changed} cannot change.`, cure);
  }

  /** Of the tasks found on the branches, those that are truly this plan's, and with them those merged into the base. */
  async carryOver(git: Git, base: Base, onBranches: readonly FoundCommit[]) {
    const { run, request, tasks } = this;
    const found = new Map(onBranches.map((commit) => [commit.address, commit]));
    const lost: string[] = [];
    const hasOldBase = run.repo === request.repo && (await git.resolve(`${run.base.commit}^{commit}`));
    const inBase = hasOldBase ? await findTaskCommits(git, run.base.commit, base.commit) : [];
    for (const [index, { address, fingerprint }] of tasks.entries()) {
      const before = this.matches[index];
      if (!before?.commit) continue;
      if (!this.isSamePlan && before.fingerprint !== fingerprint) found.delete(address);
      if (!this.isSamePlan || request.fresh || found.has(address)) continue;
      const label = taskLabel({ ...before, plan: run.name });
      const commit = (await git.isAncestor(before.commit, base.commit))
        ? before.commit
        : inBase.find((one) => one.label === label)?.commit;
      const isSquashed = !commit && deliveryOf(run, before).merged;
      const { overrides, alerts } = before;
      if (commit || isSquashed)
        found.set(address, { address, commit: commit ?? before.commit, overrides, alerts, isMerged: true });
      else lost.push(address);
    }
    const remark = `Task ${someOf(lost, 12)} had been committed, but neither the branch nor ${base.name} has that commit now. If the work is there all the same, say so with klique task skip.`;
    return { found: [...found.values()], remarks: lost.length > 0 ? [remark] : [] };
  }

  /** A branch no longer holds its commits, or has been merged and there is more to build. */
  private async isOutdated(git: Git, base: Base): Promise<boolean> {
    const hasMore = this.tasks.some(
      ({ marked_done }, index) => !marked_done && !this.matches[index]?.commit && !this.matches[index]?.skipped,
    );
    if (!hasBegun(this.run)) return hasMore;
    for (const { id, section, branch, tip, merged, pr } of this.run.deliveries) {
      if (!tip || !this.run.tasks.some((task) => task.delivery === id && task.commit)) continue;
      const isMerged = merged || (await git.isAncestor(tip, base.commit));
      // Sections are merged, and their branches deleted, while the later ones are still being built.
      if (section !== null && (isMerged || pr)) continue;
      if (isMerged ? hasMore : !(await git.isAncestor(tip, `refs/heads/${branch}`))) return true;
    }
    return false;
  }
}

export function stoppedBeforeWork(run: Run): boolean {
  return run.mode === 'stopped' && !hasBegun(run);
}
