import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Start } from '../../../supervise/agent.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { Watch } from '../../../supervise/watch.ts';
import { ROLE_NAMES } from '../../../wording/terms.ts';
import type { AgentStep, Report } from '../../../workflow/state.ts';
import { type Op, opFolderOf, type TaskOp } from '../../loop/op.ts';

// The second reviewer gets no reminder and raises no question. If it gives no report, the workflow runs its review
// in turn, where any trouble is handled as usual.

/** The step as the second reviewer has it. */
export function secondStepOf(step: AgentStep): AgentStep | null {
  return step.second && { ...step, ...step.second, seat: 'own', session: null, second: null };
}

/** Says whether it could be launched. */
export async function startSecond(
  op: TaskOp,
  step: AgentStep,
  title: string,
  describe: (attempt: Attempt) => Promise<Start>,
) {
  const attempt = attemptOf(op, step);
  writeFileSync(flagOf(op), '');
  const [launch] = await Promise.allSettled([op.second.start(attempt, title, () => describe(attempt))]);
  op.worktree.abort.throwIfAborted();
  return launch.status === 'fulfilled';
}

/** Ends the second reviewer, if there is one, along with the first. Either's end would take the other's screen. */
export async function withSecondStopped(op: Op, stopFirst: () => Promise<void>): Promise<void> {
  if (!existsSync(flagOf(op))) return stopFirst();
  const pane = await op.second.host.pane();
  await op.second.keepScreen(pane).finally(stopFirst);
  if (pane && !pane.isDead) await op.second.stop(pane);
  await op.second.host.kill();
  rmSync(flagOf(op), { force: true });
}

/** Watches the second reviewer from now on, until it has reported or is given up. */
export class SecondReview {
  private readonly ending = new AbortController();
  private readonly watching: Promise<Report | null>;
  private isAwaited = false;

  constructor(
    private readonly op: TaskOp,
    private readonly step: AgentStep,
    wasJustLaunched: boolean,
  ) {
    // A launcher takes a moment to mark its start.
    const hasStarted = wasJustLaunched || attemptOf(op, step).hasStarted;
    this.watching = hasStarted ? this.watch().catch(() => null) : Promise.resolve(null);
  }

  /** Waits for as long as the reviewer is at work. */
  async report(): Promise<Report | null> {
    const { op, step, isAwaited } = this;
    this.isAwaited = true;
    const report = await this.watching;
    op.worktree.abort.throwIfAborted();
    if (!report && !isAwaited)
      op.note(
        `Task ${op.task.address}: the ${ROLE_NAMES[step.role]} gave no report beside the other, so its review is still to come.`,
      );
    return report;
  }

  async close(): Promise<void> {
    this.ending.abort();
    await this.watching;
  }

  private async watch(): Promise<Report | null> {
    const { op, step } = this;
    const attempt = attemptOf(op, step);
    const idleLimitMs = op.run.settings.idle_timeout_seconds * 1000;
    const watch = new Watch(op.second.host, attempt, {
      role: step.role,
      idleLimitMs,
      isResumed: false,
      prompted: true,
    });
    for await (const { status } of watch.looks(AbortSignal.any([op.worktree.abort, this.ending.signal]))) {
      if (status.kind === 'reported') return status.report;
      // It may yet get over its trouble while the first is at work.
      if (status.kind !== 'working' && this.isAwaited) break;
    }
    return null;
  }
}

function attemptOf({ second, home, run, key }: TaskOp, { op, role }: AgentStep): Attempt {
  return second.attempt(basename(opFolderOf(home, run.id, key, op, role)));
}

/** It is there from before the second reviewer starts until it has been ended, so other ops need not ask tmux. */
function flagOf({ worktree }: Op): string {
  return join(dirname(worktree.folder), 'second-reviewer');
}
