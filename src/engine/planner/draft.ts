import type { KliqueError } from '../../errors.ts';
import { lostTasks } from '../../plan/lint/kept-tasks.ts';
import type { Finding } from '../../plan/lint/lint.ts';
import type { Task } from '../../plan/model.ts';
import type { Outcome, PlanGoal } from '../../store/drafts.ts';
import { oneLine } from '../../text/printable.ts';
import { sourceCopyOf } from './agent.ts';
import type { PlannerContext } from './context.ts';

interface Checked {
  /** These go back to the planner. */
  findings: Finding[];
  /** These are only for the person. */
  remarks: Finding[];
}

/** What the planner has written: a new plan, or a revision. */
export interface Draft extends Checked {
  path: string;
  /** Puts a clean draft in its place. It is safe to do twice. */
  land(): Promise<Pick<Outcome, 'status'> & { plan: string } & Partial<Pick<Outcome, 'prs' | 'changes'>>>;
  /** Takes an unfinished one out of the worktree, to where no `klique run` picks it, and gives that path. */
  keep(): string | null;
}

export function unreadable({ problem: message, cure }: KliqueError): Checked {
  return { findings: [{ line: 1, severity: 'error', message, cure: oneLine(cure) }], remarks: [] };
}

/** A bare restructuring has to keep every task. The person's words may ask for anything, so then nothing is an error. */
export function compareWithSource({ source, idea }: PlanGoal, tasks: readonly Task[]): Checked {
  const lost = lostTasks(source?.tasks ?? [], tasks);
  if (!idea) return { findings: lost, remarks: [] };
  // A task that is kept has its finding at its own line, below the plan's first.
  const [missing, withOtherMark] = [lost.filter(({ line }) => line === 1), lost.filter(({ line }) => line > 1)];
  const soften = (finding: Finding, cure: string): Finding => ({ ...finding, severity: 'warning', cure });
  return {
    findings: withOtherMark.map((one) => soften(one, `${one.cure} Leave it if the request asks for that.`)),
    remarks: missing.map((one) => soften(one, 'That is right if your request merged, renamed or dropped it.')),
  };
}

/** The worktree and the source's copy will be gone when the plan is built. */
export function withLastingPaths(planner: PlannerContext, text: string): string {
  const { source } = planner.order;
  const named = source ? text.replaceAll(sourceCopyOf(planner, source.name), () => source.name) : text;
  return named.replaceAll(`${planner.worktree.path}/`, '').replaceAll(planner.worktree.path, '.');
}
