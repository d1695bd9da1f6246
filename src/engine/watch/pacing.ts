const MAX_BACK_OFF = 10;
/** At the default interval of 30 s this is 480 requests an hour, however many pull requests there are. */
const REQUESTS_PER_INTERVAL = 4;

/** When to look at the forge again. It goes by the wall clock, so a laptop that wakes looks at once. */
export class Pacing {
  private backOff = 1;
  private requests = 0;
  private last = { atMs: 0, requests: 0 };

  constructor(private readonly nowMs = () => Date.now()) {}

  countRequest(): void {
    this.requests++;
  }

  endRound(hadNews: boolean): void {
    this.backOff = hadNews ? 1 : Math.min(2 * this.backOff, MAX_BACK_OFF);
    this.last = { atMs: this.nowMs(), requests: this.requests };
    this.requests = 0;
  }

  /** `hasNews`: something has happened on klique's side since the last round, such as a push. */
  isDue(intervalMs: number, hasNews: boolean): boolean {
    if (hasNews) this.backOff = 1;
    const intervals = Math.max(this.backOff, this.last.requests / REQUESTS_PER_INTERVAL);
    return this.nowMs() - this.last.atMs >= intervals * intervalMs;
  }
}
