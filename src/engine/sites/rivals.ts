import { KliqueError } from '../../errors.ts';
import { planName, shareSections, sourceOf } from '../../project/plans/name.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { isLive } from '../../workflow/queries.ts';
import type { Sites } from './sites.ts';

/** Two runs of one plan would build the same tasks on the same branches. Sections with sites of their own do not. */
export function requireNoRival({ copies, stored }: Sites, plan: string, repo: string): void {
  const source = sourceOf(plan);
  const rivals = [source, ...Object.keys(copies.records.runs)].filter(
    (other) => other !== plan && sourceOf(other) === source && shareSections(plan, other),
  );
  const rival = rivals.map((other) => copies.run(other) ?? stored.run(other)).find((run) => run && isLive(run));
  if (!rival) return;
  throw new KliqueError(
    `${planName(source, repo)} has a run ${rival.far ? `on ${rival.far.host}` : 'here'} that is ${rival.mode}.`,
    `Stop that first, and the new one goes on from its commits: klique stop ${shellQuote(rival.name)}`,
  );
}
