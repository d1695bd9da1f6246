import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { shortId } from '../../text/words.ts';
import { checkList, flakyRemark } from '../../wording/terms.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import { passedOnTip } from '../../workflow/delivery/fresh-check-due.ts';
import type { JobResult } from '../../workflow/events.ts';
import { followMove } from '../branches/moved-branch.ts';
import type { Op } from '../loop/op.ts';
import { openWorkspace } from '../steps/open-workspace.ts';
import { checkInFreshWorktree, checkOn } from './fresh-worktree.ts';
import { tipOf } from './stack.ts';

// What has to be true of a branch's last commit before it leaves the branch.

/** The branch's commit, once whatever an interrupted op left in the worktree has been put right. */
export async function settledTip(op: Op): Promise<string> {
  if (existsSync(op.worktree.path)) await openWorkspace(op);
  return tipOf(op, op.delivery);
}

/** The result to give when the branch is not where the run left it, as some task may have gone from it. */
export async function resultIfMoved(op: Op, tip: string): Promise<JobResult | null> {
  return tip === op.delivery.tip
    ? null
    : { kind: 'followed', tip, placements: await followMove(op, op.worktree.checkout, tip) };
}

/** Runs the checks that are not known to pass on the commit, and returns all that do. Throws if one fails. */
export async function requireGreen(op: Op, tip: string, before: string): Promise<string[]> {
  const { run, delivery } = op;
  const { commands = [] } = delivery.verified ?? {};
  // After a restack the last task's own checks count again, since the project may have none.
  const ofTasks = commands.filter((command) => tasksOf(run, delivery).some(({ checks }) => checks.includes(command)));
  const wanted = [...new Set([...run.settings.verify, ...ofTasks, ...run.settings.verify_delivery])];
  const known = passedOnTip(run, { ...delivery, tip });
  const unknown = wanted.filter((command) => !known.includes(command));
  if (unknown.length === 0) return wanted;

  const checks = await (run.settings.clean_check ? checkInFreshWorktree : checkOn)(op, tip, unknown);
  const failed = checks.filter(({ passed }) => !passed);
  if (failed.length > 0) {
    const which = delivery.section === null ? '' : ` ${delivery.id}`;
    const cure = `Have an agent mend it: klique fix${which} --text "..."\nOr commit a fix yourself in ${op.worktree.path}, then retry.`;
    throw new KliqueError(
      `Checks fail on ${op.delivery.branch}, and they must pass before ${before}:\n${checkList(failed)}\n`,
      cure,
      1,
    );
  }
  op.note(`The checks pass on ${op.delivery.branch} at ${shortId(tip)}.${flakyRemark(checks)}`);
  return wanted;
}
