import type { Failure, Turn } from '../agents/adapter.ts';
import type { readReport } from '../agents/read-report.ts';
import { failedMountIn } from '../system/sandbox/bubblewrap.ts';
import { clip, duration, lastLines } from '../text/words.ts';
import type { AgentStatus } from '../workflow/events.ts';

/** How long the last of an agent's output may take to arrive. */
export const SETTLE_MS = 3000;

/** One look at an agent. */
interface Observation {
  turn: Turn;
  clocks: { stillMs: number; idleMs: number; stateMs: number };
  /** `exiting`: the program has gone and its pane lives on. `gone`: it has no pane, or the pane has another attempt. */
  pane: 'alive' | 'exiting' | 'dead' | 'gone';
  exitCode: number | null;
  /** Null when there is none, and while the turn goes on. */
  report: ReturnType<typeof readReport>;
  /** Its screen, or its output where it has no screen. */
  output: string;
}

export interface Expectation {
  idleLimitMs: number;
  isHeadless: boolean;
  /** It was started to continue a conversation. */
  isResumed: boolean;
}

export type Status =
  | Extract<AgentStatus, { kind: 'working' | 'dialog' | 'reported' | 'silent' | 'stuck' | 'limited' }>
  | { kind: 'lost'; what: string; cause: 'host' | 'conversation' };

export const WORKING: Status = { kind: 'working' };
export const CANNOT_RESUME: Status = { kind: 'lost', what: 'could not resume its conversation', cause: 'conversation' };

/** Where an agent stands. Null while it has died and its last words may not have arrived. */
export function statusOf(seen: Observation, expected: Expectation): Status | null {
  return seen.pane === 'alive' ? whileAlive(seen, expected) : afterExit(seen, expected);
}

function whileAlive({ turn: { state }, clocks, report, output }: Observation, expected: Expectation): Status {
  // A headless agent is about to exit, and its last lines say what it has used.
  if (expected.isHeadless && (state.kind === 'ended' || state.kind === 'failed') && clocks.stateMs < SETTLE_MS)
    return WORKING;
  switch (state.kind) {
    case 'ended':
      return afterTurn(report);
    case 'dialog':
      return state;
    case 'failed':
      return report?.report ? afterTurn(report) : failed(state, output);
    case 'ready':
    case 'working':
      if (clocks.idleMs < expected.idleLimitMs) return WORKING;
      return { ...stuck(`has shown no activity for ${duration(expected.idleLimitMs)}`, output), cause: 'idle' };
  }
}

function afterExit(
  { turn, clocks, pane, exitCode, report, output }: Observation,
  expected: Expectation,
): Status | null {
  const { state } = turn;
  const mount = exitCode === 1 && !report?.report && failedMountIn(output);
  if (mount) return { kind: 'lost', what: `could not enter the sandbox (${clip(mount, 200)})`, cause: 'host' };
  const hasCause = state.kind === 'failed' && state.cause;
  const couldNotResume = expected.isResumed && exitCode !== 0 && !hasCause && turn.typed?.length === 0 && !turn.session;
  if (report?.report) return afterTurn(report);
  if (state.kind === 'failed' && !couldNotResume) return failed(state, output);
  if (exitCode === 0) return afterTurn(report);
  if (pane === 'gone' && exitCode === null)
    return { kind: 'lost', what: expected.isHeadless ? 'is gone' : 'lost its tmux session', cause: 'host' };
  if (couldNotResume) return CANNOT_RESUME;
  return pane === 'exiting' && clocks.stillMs < SETTLE_MS ? null : stuck(howItDied(exitCode), output);
}

function afterTurn(read: Observation['report']): Status {
  return read?.report ? { kind: 'reported', report: read.report } : { kind: 'silent', problem: read?.problem ?? null };
}

export function stuck(what: string, screen: string): Extract<Status, { kind: 'stuck' }> {
  return { kind: 'stuck', what, screen: clip(lastLines(screen.replace(/\n\s*\n/g, '\n'), 12), 2000) };
}

function failed({ why, cause, resetMs }: Failure, screen: string): Status {
  if (cause !== 'limit' && cause !== 'api') return { ...stuck(why, screen), cause };
  return { ...stuck(why, screen), kind: 'limited', cause, resetMs: resetMs ?? null };
}

function howItDied(exitCode: number | null): string {
  if (exitCode === null) return 'was killed before it reported';
  if (exitCode === 126 || exitCode === 127) return `could not be started, or lacks a program (exit status ${exitCode})`;
  return `exited with status ${exitCode} and no valid report`;
}
