import { basename } from 'node:path';
import { makeBrief } from '../../../briefs/brief.ts';
import type { Start } from '../../../supervise/agent.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { sleepUntil } from '../../../system/wait.ts';
import { ROLE_NAMES } from '../../../wording/terms.ts';
import type { Result } from '../../../workflow/events.ts';
import { nameOf } from '../../../workflow/queries.ts';
import type { AgentStep } from '../../../workflow/state.ts';
import { agentOf, isReadOnly } from '../../../workflow/task/roles.ts';
import { expectOwnCommits } from '../../../worktree/own-commits.ts';
import { type AgentOp, baseOfTask, beginWatch, type TaskOp } from '../../loop/op.ts';
import { openWorkspace } from '../open-workspace.ts';
import { markStarted } from '../tracker-progress.ts';
import { gatherBriefInput } from './brief-input.ts';
import { SecondReview, secondStepOf, startSecond } from './second-review.ts';
import { stopAgent } from './stop-agent.ts';
import { noteCheckout } from './stray-work.ts';
import { TAMPERED_FILE, watchAgent } from './watch-agent.ts';

/** Starts the step's agent, or adopts it if an earlier engine did, and reports on it until the workflow moves on. */
export async function runAgent(op: AgentOp): Promise<Result | null> {
  const { step, snapshot, feedback } = op.task.work;
  if (step.kind !== 'agent') throw new Error(`The step ${step.kind} has no agent.`);
  const attempt = op.agent.attempt(basename(op.worktree.folder));
  const secondStep = secondStepOf(step);
  let isLaunched = false;
  if (!attempt.hasStarted) {
    if (step.wait) {
      await stopAgent(op);
      await sleepUntil(step.wait.until_ms, op.worktree.abort);
    }
    const workspace = await openWorkspace(op);
    if (step.role === 'implementer') {
      expectOwnCommits(op.worktree);
      if (!feedback && !snapshot) await markStarted(op);
      noteCheckout(op);
    } else {
      const base = baseOfTask(op);
      workspace.assumeThawed();
      const { tree } = await workspace.settle(base);
      if (tree !== snapshot?.tree) return { kind: 'tree_changed', by: 'person' };
      const what = `what changed under the ${secondStep ? 'reviewers' : ROLE_NAMES[step.role]}`;
      workspace.freeze({ base, tree, what, flag: attempt.path(TAMPERED_FILE) });
    }
    await op.agent.start(attempt, titleOf(op, step), async () => {
      const start = await describeStart(op, step, attempt);
      await beginWatch(op);
      return start;
    });
    if (secondStep) {
      const describe = (other: Attempt) => describeStart(op, secondStep, other);
      isLaunched = await startSecond(op, secondStep, titleOf(op, secondStep), describe);
    }
    op.disk.wasFull = false;
  }
  const second = secondStep && new SecondReview(op, secondStep, isLaunched);
  await watchAgent(op, step, attempt, second).finally(() => second?.close());
  return null;
}

function titleOf({ task }: TaskOp, { role }: AgentStep): string {
  return `${ROLE_NAMES[role]} of ${nameOf(task)}`;
}

async function describeStart(op: TaskOp, step: AgentStep, attempt: Attempt): Promise<Start> {
  const { run, task, home } = op;
  const brief = makeBrief(await gatherBriefInput(op, step, attempt));
  op.worktree.lease.stopped = null;
  return {
    program: agentOf(run, step.role, step.seat),
    // A person who has come to talk speaks first.
    brief: step.restart?.kind === 'visit' ? { ...brief, followUp: null } : brief,
    resume: step.session,
    readOnly: isReadOnly(step.role),
    readable: [home.run(run.id)],
    variables: { KLIQUE_ROLE: step.role, KLIQUE_TASK: task.id },
  };
}
