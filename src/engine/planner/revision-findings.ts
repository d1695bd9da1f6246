import { basename, join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import type { Finding } from '../../plan/lint/lint.ts';
import { planFindings, tasksJsonFindings } from '../../project/plans/findings.ts';
import { loadPlan } from '../../project/plans/load.ts';
import type { Revision } from '../../store/drafts.ts';
import type { PlannerContext } from './context.ts';
import { compareWithSource, unreadable } from './draft.ts';

/** What is wrong with the planner's copy, beyond what is `known`. */
export function newFindings(planner: PlannerContext, revision: Revision, known: readonly Finding[]): Finding[] {
  const { path: worktree } = planner.worktree;
  // A renumbered task has its old faults under a new number.
  const keyOf = ({ message }: Finding) => message.replace(/\d+/g, '#');
  const old = known.map(keyOf);
  return findingsAt(planner, revision, worktree, join(worktree, revision.copy)).filter((finding) => {
    const at = old.indexOf(keyOf(finding));
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}

/** `root` is the checkout or the worktree. */
export function findingsAt({ order }: PlannerContext, { folder }: Revision, root: string, path: string): Finding[] {
  const check = () => {
    const file = loadPlan(path, { repo: root, repoName: basename(order.repo), allowChecks: order.allowChecks });
    return [
      ...compareWithSource(order, file.plan.tasks).findings,
      ...planFindings({ ...file, folder }, order),
      ...tasksJsonFindings(file, root).map((one) => ({ ...one, line: 1, cure: `That is in ${one.file}. ${one.cure}` })),
    ];
  };
  return unlessRefused(check, (error) => unreadable(error).findings);
}
