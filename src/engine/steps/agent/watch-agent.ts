import { existsSync } from 'node:fs';
import { fenced } from '../../../briefs/markdown.ts';
import { maskSecrets, rememberEnvFiles } from '../../../secrets/mask.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { CANNOT_RESUME, SETTLE_MS, WORKING } from '../../../supervise/status.ts';
import type { TurnClock } from '../../../supervise/turn-clock.ts';
import { type Seen, Watch } from '../../../supervise/watch.ts';
import { isSettled, readHead } from '../../../system/git/refs/head.ts';
import { isLinked } from '../../../system/git/worktrees/links.ts';
import type { Pane } from '../../../system/tmux/session.ts';
import { clip, lastLines } from '../../../text/words.ts';
import type { AgentObservation, AgentStatus } from '../../../workflow/events.ts';
import { isDialog } from '../../../workflow/questions/choices.ts';
import type { AgentStep } from '../../../workflow/state.ts';
import { stopExpectingCommits } from '../../../worktree/own-commits.ts';
import { type AgentOp, baseOfTask, endWatch, type TaskOp } from '../../loop/op.ts';
import { rememberQuoted } from '../../secrets/quoted-secrets.ts';
import { openWorkspace } from '../open-workspace.ts';
import type { SecondReview } from './second-review.ts';
import { Visit } from './visit.ts';

export const TAMPERED_FILE = 'tampered';

/** Tells the workflow each time that the status of a task's agent changes, until the op is aborted. */
export async function watchAgent(
  op: AgentOp,
  step: AgentStep,
  attempt: Attempt,
  second: SecondReview | null,
): Promise<void> {
  const { host } = op.agent;
  const isVisit = step.restart?.kind === 'visit';
  const isResumed = step.session !== null;
  const idleLimitMs = op.run.settings.idle_timeout_seconds * 1000;
  const watch = new Watch(host, attempt, {
    role: step.role,
    idleLimitMs,
    isResumed,
    prompted: !(isVisit && isResumed),
  });
  const visit = isVisit ? new Visit(op, step, attempt, watch.clock) : null;
  // These stand in for the person's words where a program cannot tell what they typed.
  const screens = op.task.work.amendments.filter((amendment) => amendment.op === step.op).map(({ text }) => text);
  let last: AgentObservation | null = null;

  for await (const seen of watch.looks(op.worktree.abort)) {
    const { turn, pane } = seen;
    if (pane && seen.wasReleased && turn.typed === null) screens.push(typedScreen(await host.scrollback(pane)));
    if (await op.disk.wait()) continue;
    const answer = turn.state.kind === 'dialog' && turn.state.request && op.answerTo(turn.state.request.id);
    if (answer) attempt.respond(answer);
    const { status, held } = visit
      ? await visit.see(seen)
      : { status: steadyStatus(op, seen, last), held: seen.isHeld };
    const hasForgotten = pane && status === CANNOT_RESUME;
    const session = turn.session ?? (hasForgotten ? null : step.session);
    const now: AgentObservation = { kind: 'agent', status, held, session, typed: turn.typed ?? [...screens] };
    if (JSON.stringify(now) === JSON.stringify(last) || (!last && mayBeWaiting(op, now, watch.clock))) continue;
    const isAsked = last ? last.status.kind !== 'working' : op.task.work.question !== null;
    last = now;
    // The first reviewer's question closes now, though its report waits for the second's.
    if (second && status.kind === 'reported' && isAsked) op.report({ ...now, status: WORKING });
    const beside = status.kind === 'reported' && (await second?.report());
    await tell(op, step, attempt, beside ? { ...now, second: beside } : now, visit || second ? undefined : pane);
  }
}

function typedScreen(output: string): string {
  const screen = fenced(clip(lastLines(maskSecrets(output), 40), 4000), 'text');
  return `The person typed to the agent. Only their own words count in what its screen then showed:\n${screen}`;
}

/** No turn ends while the person types, and a question stays the same while only the agent's screen changes. */
function steadyStatus(op: AgentOp, { status, isAlive, isHeld }: Seen, told: AgentObservation | null): AgentStatus {
  const last = told?.status;
  if (isHeld && status.kind !== 'working' && status.kind !== 'dialog')
    return last && last.kind !== 'dialog' ? last : WORKING;
  if (!isAlive && status.kind !== 'reported' && op.disk.wasFull)
    return { kind: 'lost', what: 'ended while the disk was full' };
  return 'screen' in status && last && 'screen' in last && last.what === status.what ? last : status;
}

/** An adopted agent looks busy until it has been watched for a while. Its question stays open meanwhile. */
function mayBeWaiting({ task }: TaskOp, { status, held }: AgentObservation, clock: TurnClock): boolean {
  const { question } = task.work;
  if (!question || held || clock.hasSeenChange || status.kind !== 'working') return false;
  return !isDialog(question) || clock.stillMs < SETTLE_MS;
}

async function tell(op: AgentOp, step: AgentStep, attempt: Attempt, seen: AgentObservation, pane?: Pane | null) {
  const { worktree } = op;
  const { status } = seen;
  if ('screen' in status || status.kind === 'dialog') rememberEnvFiles(worktree.path);
  if (status.kind === 'reported' && step.role !== 'implementer') {
    // This ends the reviewer and undoes whatever it changed.
    await openWorkspace(op, pane);
    if (existsSync(attempt.path(TAMPERED_FILE))) return op.report({ ...seen, status: { kind: 'tampered' } });
  } else if (status.kind === 'reported' && status.report.status === 'complete' && op.run.settings.auto_verify) {
    // A pause may come next, and what the person then does to the branch is theirs.
    const workspace = await openWorkspace(op, pane);
    if (isSettled(await readHead(worktree.git, worktree.branch), baseOfTask(op))) stopExpectingCommits(worktree);
    else await workspace.settle(baseOfTask(op));
  } else if (attempt.exitCode !== null && !step.second && (status.kind === 'reported' || status.kind === 'stuck')) {
    // The agent has gone, so what the person does under its question is theirs.
    await endWatch(op);
    const head = isLinked(worktree.path) && (await readHead(worktree.git, worktree.branch));
    if (head && isSettled(head, baseOfTask(op))) stopExpectingCommits(worktree);
  }
  if (status.kind === 'reported') await rememberQuoted(op, status.report);
  if (seen.second) await rememberQuoted(op, seen.second);
  op.report(seen);
}
