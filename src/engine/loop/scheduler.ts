/** What an op leaves to the next of its lane. It is released when none follows. */
interface Lease {
  release(): Promise<void>;
}

interface Scheduled<L> {
  id: string;
  /** Ops of one lane never overlap: each waits until the one before has wound up. */
  lane: string;
  start(abort: AbortSignal, lease: L | null): Promise<L | null>;
}

/** Keeps what is running equal to what is wanted. */
export class Scheduler<L extends Lease> {
  private readonly wanted = new Map<string, AbortController>();
  private readonly lanes = new Map<string, Promise<L | null>>();

  get isIdle(): boolean {
    return this.lanes.size === 0;
  }

  sync(ops: readonly Scheduled<L>[]): void {
    for (const [id, controller] of this.wanted) {
      if (ops.some((op) => op.id === id)) continue;
      this.wanted.delete(id);
      controller.abort();
    }
    for (const { id, lane, start } of ops.filter((op) => !this.wanted.has(op.id))) {
      const controller = new AbortController();
      this.wanted.set(id, controller);
      // An op that rejects is a fault of the engine. That ends the process, and a clean one is started.
      const done: Promise<L | null> = (this.lanes.get(lane) ?? Promise.resolve(null)).then(async (given) => {
        const lease = controller.signal.aborted ? given : await start(controller.signal, given);
        if (this.lanes.get(lane) !== done) return lease;
        await lease?.release();
        if (this.lanes.get(lane) === done) this.lanes.delete(lane);
        return null;
      });
      this.lanes.set(lane, done);
    }
  }
}
