import { STILL_MS } from '../../../agents/turn-states.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { CANNOT_RESUME, WORKING } from '../../../supervise/status.ts';
import type { TurnClock } from '../../../supervise/turn-clock.ts';
import type { Seen } from '../../../supervise/watch.ts';
import type { AgentObservation } from '../../../workflow/events.ts';
import type { AgentStep } from '../../../workflow/state.ts';
import { baseOfTask, type TaskOp } from '../../loop/op.ts';
import { openWorkspace } from '../open-workspace.ts';

// The client that asked for the visit attaches only once the pane is up.
const ARRIVAL_MS = 10_000;

/** Tells when a person who attached at a gate has gone again, and whether the files changed meanwhile. */
export class Visit {
  private waitedMs = 0;

  constructor(
    private readonly op: TaskOp,
    private readonly step: AgentStep,
    private readonly attempt: Attempt,
    private readonly clock: TurnClock,
  ) {}

  async see({ pane, turn, isAlive, isHeld }: Seen): Promise<Pick<AgentObservation, 'status' | 'held'>> {
    const { op, attempt, clock } = this;
    if (this.step.session && attempt.exitCode === 1 && attempt.events.count === 0)
      return { status: CANNOT_RESUME, held: false };
    this.waitedMs += pane?.isAttached || pane?.wasVisited ? ARRIVAL_MS : clock.elapsedMs;
    const held = isHeld || (pane !== null && (pane.isAttached || this.waitedMs < ARRIVAL_MS));
    if (isAlive && turn.state.kind === 'dialog' && !held) return { status: turn.state, held };
    // An agent that the person left at work is allowed to finish.
    const isQuiet =
      (turn.typed === null && clock.stillMs >= STILL_MS) || clock.idleMs >= op.run.settings.idle_timeout_seconds * 1000;
    if (held || (isAlive && turn.state.kind === 'working' && !isQuiet)) return { status: WORKING, held };
    const { tree } = await (await openWorkspace(op)).settle(baseOfTask(op));
    return { status: { kind: 'left', changed: tree !== op.task.work.snapshot?.tree }, held };
  }
}
