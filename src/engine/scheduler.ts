export interface Job {
  id: string;
  /** Jobs of one lane never overlap: each waits until the one before has wound up. */
  lane: string;
  start(abort: AbortSignal): Promise<void>;
}

/** Keeps what is running equal to what is wanted. */
export class Scheduler {
  private readonly wanted = new Map<string, AbortController>();
  private readonly lanes = new Map<string, Promise<void>>();

  get isIdle(): boolean {
    return this.lanes.size === 0;
  }

  sync(jobs: readonly Job[]): void {
    for (const [id, controller] of this.wanted) {
      if (jobs.some((job) => job.id === id)) continue;
      this.wanted.delete(id);
      controller.abort();
    }
    for (const { id, lane, start } of jobs.filter((job) => !this.wanted.has(job.id))) {
      const controller = new AbortController();
      this.wanted.set(id, controller);
      // A job that rejects is a fault of the engine. It ends the process, and the supervisor starts a clean one.
      const done = (this.lanes.get(lane) ?? Promise.resolve()).then(async () => {
        if (!controller.signal.aborted) await start(controller.signal);
        if (this.lanes.get(lane) === done) this.lanes.delete(lane);
      });
      this.lanes.set(lane, done);
    }
  }
}
