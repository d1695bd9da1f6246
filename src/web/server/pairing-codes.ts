import { newSecret } from './pairings.ts';

export const CODE_MINUTES = 15;
const MAX_FAILURES_A_MINUTE = 10;
const MAX_CODES = 20;

/** The codes of the pairing links that are out. They are only in memory, and each works once. */
export class PairingCodes {
  private readonly codes = new Map<string, { untilMs: number; holds: () => boolean }>();
  private failures: number[] = [];

  constructor(private readonly nowMs = Date.now) {}

  /** The code lapses when `holds` no longer does, so that a link which a revoked browser made cannot let it back in. */
  issue(holds = () => true): string {
    const code = newSecret();
    this.codes.set(code, { untilMs: this.nowMs() + CODE_MINUTES * 60_000, holds });
    for (const old of [...this.codes.keys()].slice(0, -MAX_CODES)) this.codes.delete(old);
    return code;
  }

  redeem(code: string): 'paired' | 'refused' | 'too_many' {
    const now = this.nowMs();
    this.failures = this.failures.filter((at) => now - at < 60_000);
    if (this.failures.length >= MAX_FAILURES_A_MINUTE) return 'too_many';
    const issued = this.codes.get(code);
    const isGood = issued !== undefined && issued.untilMs > now && issued.holds();
    this.codes.delete(code);
    if (!isGood) this.failures.push(now);
    return isGood ? 'paired' : 'refused';
  }
}
