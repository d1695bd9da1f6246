const REST_MS_A_TASK = 0.5;
const MAX_REST_MS = 1000;

/** Spaces out the readings of a run. Each costs more the more tasks it has, and would slow their agents and the engine. */
export class ReadingPace {
  private nextMs = 0;

  constructor(private readonly nowMs = () => performance.now()) {}

  noteReading(taskCount: number): void {
    this.nextMs = this.nowMs() + Math.min(taskCount * REST_MS_A_TASK, MAX_REST_MS);
  }

  /** How long the next reading should wait. After a quiet spell it need not. */
  get waitMs(): number {
    return Math.max(0, this.nextMs - this.nowMs());
  }
}
