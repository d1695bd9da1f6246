import type { Turn } from '../../../agents/adapter.ts';
import type { TurnWatch } from '../../../supervise/turn-watch.ts';
import type { Pane } from '../../../system/tmux/session.ts';
import type { AgentStatus } from '../../../workflow/events.ts';
import { baseOfTask, type TaskOp } from '../../loop/op.ts';
import { Workspace } from '../workspace.ts';

// The client that asked for the visit attaches only once the pane is up.
const ARRIVAL_MS = 10_000;
const STILL_MS = 2000;

/** Tells when a person who attached at a gate has gone again, and whether the files changed meanwhile. */
export class Visit {
  private waitedMs = 0;

  constructor(private readonly op: TaskOp) {}

  isThere(pane: Pane | null, elapsedMs: number): boolean {
    this.waitedMs += pane?.isAttached || pane?.wasVisited ? ARRIVAL_MS : elapsedMs;
    return pane !== null && (pane.isAttached || this.waitedMs < ARRIVAL_MS);
  }

  /** `turn` is null once the agent has exited. One that the person left at work is allowed to finish. */
  async standing(turn: Turn | null, isThere: boolean, { stillMs, idleMs }: TurnWatch): Promise<AgentStatus> {
    if (turn?.state.kind === 'dialog' && !isThere) return turn.state;
    const isQuiet =
      (turn?.typed === null && stillMs >= STILL_MS) || idleMs >= this.op.run.settings.idle_timeout_seconds * 1000;
    if (isThere || (turn?.state.kind === 'working' && !isQuiet)) return { kind: 'working' };
    const { tree } = await (await Workspace.open(this.op)).settle(baseOfTask(this.op));
    return { kind: 'left', changed: tree !== this.op.task.work.snapshot?.tree };
  }
}
