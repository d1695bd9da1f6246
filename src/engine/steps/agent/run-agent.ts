import { writeFileSync } from 'node:fs';
import { makeBrief } from '../../../briefs/brief.ts';
import { Attempt } from '../../../supervise/attempt.ts';
import { launchAgent } from '../../../supervise/launch.ts';
import { LaunchLog } from '../../../supervise/launch-log.ts';
import { TAG_VARIABLE } from '../../../system/processes.ts';
import { sleepUntil } from '../../../system/sleep-until.ts';
import type { Result } from '../../../workflow/events.ts';
import type { AgentStep } from '../../../workflow/state.ts';
import { agentOf } from '../../../workflow/task/roles.ts';
import { nameOf, ROLE_NAMES } from '../../../workflow/wording.ts';
import { expectOwnCommits } from '../../branches/moved-branch.ts';
import { baseOfTask, beginWatch, type TaskOp, taskTag } from '../../loop/op.ts';
import { markStarted } from '../tracker-progress.ts';
import { Workspace } from '../workspace.ts';
import { gatherBriefInput } from './brief-input.ts';
import { PROGRAM_FILE } from './spent.ts';
import { stopAgent } from './stop-agent.ts';
import { noteCheckout } from './stray-work.ts';
import { TAMPERED_FILE, watchAgent } from './watch-agent.ts';

/** Starts the step's agent, or adopts it if an earlier engine did, and reports on it until the workflow moves on. */
export async function runAgent(op: TaskOp): Promise<Result | null> {
  const { step, snapshot } = op.task.work;
  if (step.kind !== 'agent') throw new Error(`The step ${step.kind} has no agent.`);
  const attempt = new Attempt(op.folder, new LaunchLog(op.home.run(op.run.id)));
  if (!attempt.hasStarted) {
    if (step.wait) await waitOut(op, step.wait.until_ms);
    const workspace = await Workspace.open(op);
    if (step.role !== 'implementer') {
      const base = baseOfTask(op);
      const { tree } = await workspace.assume(op.lease.takeFiles()).settle(base);
      if (tree !== snapshot?.tree) return { kind: 'tree_changed', by: 'person' };
      workspace.freeze({
        base,
        tree,
        what: `what changed under the ${ROLE_NAMES[step.role]}`,
        flag: attempt.path(TAMPERED_FILE),
      });
    }
    if (step.role === 'implementer') expectOwnCommits(op);
    if (step.role === 'implementer' && !op.task.work.feedback && !snapshot) await markStarted(op);
    await launch(op, step, attempt);
    op.disk.wasFull = false;
  }
  await watchAgent(op, step, attempt);
  return null;
}

async function waitOut(op: TaskOp, untilMs: number): Promise<void> {
  await stopAgent(op);
  await sleepUntil(untilMs, op.abort);
}

async function launch(op: TaskOp, step: AgentStep, attempt: Attempt): Promise<void> {
  const { run, task, home, session } = op;
  attempt.prepare();
  const agent = agentOf(run, step.role, step.seat);
  const [briefPath, followUpPath] = [attempt.path('brief.md'), attempt.path('follow-up.md')];
  const brief = makeBrief(await gatherBriefInput(op, step, attempt));
  writeFileSync(briefPath, brief.whole);
  writeFileSync(attempt.path(PROGRAM_FILE), agent.command);
  if (step.session) writeFileSync(followUpPath, brief.followUp);

  if (step.role === 'implementer') noteCheckout(op);

  const headless = run.flags.headless ?? false;
  await launchAgent({
    attempt,
    agent,
    host: session,
    title: `${ROLE_NAMES[step.role]} of ${nameOf(task)}`,
    request: {
      readOnly: step.role !== 'implementer' && step.role !== 'verifier',
      checkout: run.repo,
      worktree: op.worktree,
      env: op.env,
      headless,
      readable: [home.run(run.id)],
      briefPath,
      // A person who has come to talk speaks first.
      followUpPath: step.restart?.kind === 'visit' ? null : followUpPath,
      isAdHoc: false,
      autoyes: false,
      bin: home.bin,
      resume: step.session,
    },
    variables: { KLIQUE_ROLE: step.role, KLIQUE_TASK: task.id, KLIQUE_BRIEF: briefPath, [TAG_VARIABLE]: taskTag(op) },
    async beforeSpawn(pane) {
      op.lease.stopped = null;
      await beginWatch(op);
      if (!headless && !pane) await op.ensureTmux();
      op.abort.throwIfAborted();
    },
  });
}
