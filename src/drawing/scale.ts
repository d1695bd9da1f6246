import { isWait, outside, type Span, unionOf } from '../client/views/index.ts';
import { sum } from '../lists.ts';

/** How wide one wait may be drawn, and all of them together, as parts of the time in which work was done. */
const MAX_OF_ONE = 1 / 8;
const MAX_OF_ALL = 1 / 2;

/** Places times between 0 and 100. Work keeps its proportions, and a long stretch with no work in it is cut short. */
export class Scale {
  readonly cuts: [number, number][];
  private readonly cutMs: number;
  private readonly drawnMs: number;

  constructor(
    spans: readonly Span[],
    private readonly start: number,
    end: number,
  ) {
    const gaps = outside(unionOf(spans.filter((span) => !isWait(span))), start, end);
    const lengths = gaps.map(([from, to]) => to - from);
    const work = end - start - sum(lengths);
    this.cutMs = work > 0 ? Math.min(work * MAX_OF_ONE, longestWithin(lengths, work * MAX_OF_ALL)) : Infinity;
    this.cuts = gaps.filter(([from, to]) => to - from > this.cutMs);
    this.drawnMs = Math.max(1, this.drawn(end));
  }

  percent(at: number): number {
    return (100 * this.drawn(at)) / this.drawnMs;
  }

  timeAt(percent: number): number {
    let at = this.start + (percent / 100) * this.drawnMs;
    for (const [from, to] of this.cuts) {
      if (at > from) at += (to - from - this.cutMs) * Math.min(1, (at - from) / this.cutMs);
      if (at < to) break;
    }
    return at;
  }

  private drawn(at: number): number {
    let drawn = at - this.start;
    for (const [from, to] of this.cuts) {
      if (at <= from) break;
      drawn -= (to - from - this.cutMs) * Math.min(1, (at - from) / (to - from));
    }
    return drawn;
  }
}

/** The length to cut the longer ones to, so that all fit in the total. */
function longestWithin(lengths: readonly number[], total: number): number {
  let left = total;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
