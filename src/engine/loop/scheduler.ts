/** What a job leaves to the next of its lane. It is released when none follows. */
export interface Baton {
  release(): Promise<void>;
}

export interface Job<B> {
  id: string;
  /** Jobs of one lane never overlap: each waits until the one before has wound up. */
  lane: string;
  start(abort: AbortSignal, baton: B | null): Promise<B | null>;
}

/** Keeps what is running equal to what is wanted. */
export class Scheduler<B extends Baton> {
  private readonly wanted = new Map<string, AbortController>();
  private readonly lanes = new Map<string, Promise<B | null>>();

  get isIdle(): boolean {
    return this.lanes.size === 0;
  }

  sync(jobs: readonly Job<B>[]): void {
    for (const [id, controller] of this.wanted) {
      if (jobs.some((job) => job.id === id)) continue;
      this.wanted.delete(id);
      controller.abort();
    }
    for (const { id, lane, start } of jobs.filter((job) => !this.wanted.has(job.id))) {
      const controller = new AbortController();
      this.wanted.set(id, controller);
      // A job that rejects is a fault of the engine. It ends the process, and the supervisor starts a clean one.
      const done: Promise<B | null> = (this.lanes.get(lane) ?? Promise.resolve(null)).then(async (given) => {
        const baton = controller.signal.aborted ? given : await start(controller.signal, given);
        if (this.lanes.get(lane) !== done) return baton;
        await baton?.release();
        if (this.lanes.get(lane) === done) this.lanes.delete(lane);
        return null;
      });
      this.lanes.set(lane, done);
    }
  }
}
