import { KliqueError } from '../../errors.ts';
import { planName, shareSections, sourceOf } from '../../project/plans/name.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { hasWorkUnderWay, isActive, isLive } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';
import type { Copies } from './copies.ts';

interface Places {
  copies: Copies;
  runs: Runs;
}

// Two runs of one plan would build the same tasks on the same branches. Sections with sites of their own do not.

export function requireNoRival({ copies, runs }: Places, plan: string): void {
  for (const other of otherPlaces(copies, plan)) {
    const record = copies.records.runs[other];
    const run = record ? copies.run(other) : runs.run(other);
    if (run && hasWorkUnderWay(run)) throw inTheWay(other, run);
    // A request may have got through before the line broke.
    if (record?.is_moving)
      throw new KliqueError(
        `${planName(other, record.repo)} may be under way, or have work that is not fetched yet.`,
        'klique status tells, once the host answers. If that is gone for good, take it out of your config and use: klique clean --gone',
      );
  }
}

/** Resumed later, a run that the plan has left behind would build again what the new one has built. */
export function replaceEarlierRuns({ copies, runs }: Places, plan: string): void {
  for (const other of otherPlaces(copies, plan)) {
    const record = copies.records.runs[other];
    const run = record ? copies.run(other) : runs.run(other);
    if (!run || hasWorkUnderWay(run)) continue;
    if (!record) runs.giveUp(other);
    else {
      record.is_replaced = true;
      copies.save();
    }
  }
}

function otherPlaces({ records }: Copies, plan: string): string[] {
  const source = sourceOf(plan);
  return [source, ...Object.keys(records.runs)].filter(
    (other) => other !== plan && sourceOf(other) === source && shareSections(plan, other),
  );
}

function inTheWay(plan: string, run: Run): KliqueError {
  const name = shellQuote(run.name);
  const steps = [
    ...(isLive(run) ? [`klique stop ${name}`] : []),
    ...run.tasks.filter(isActive).map(({ address }) => `klique task reset ${shellQuote(address)} --plan ${name}`),
  ];
  const standing = isLive(run) ? `is ${run.mode}` : 'has a task under way';
  return new KliqueError(
    `${planName(sourceOf(plan), run.repo)} has a run ${run.far ? `on ${run.far.host}` : 'here'} that ${standing}.`,
    `Give that up first, and the new one goes on from its commits: ${steps.join(' && ')}`,
  );
}
