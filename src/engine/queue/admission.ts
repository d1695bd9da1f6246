import { KliqueError } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { outcomeOf } from '../../workflow/delivery/due.ts';
import type { QueueRequest } from '../../workflow/events.ts';
import { isBusy } from '../../workflow/next.ts';
import { hasBegun } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';

interface Candidate {
  name: string;
  /** The plan's run, if that is to go on. */
  resumed: Run | undefined;
  opensPullRequests: boolean;
}

/** What `klique queue add` means for a run. It refuses what would otherwise go wrong in the night. */
export function admit(runs: Runs, { queue, plan }: Params<'run'>, candidate: Candidate): QueueRequest | null {
  if (!queue) return null;
  const { name, resumed } = candidate;
  if (resumed && (isBusy(resumed) || (resumed.mode === 'running' && resumed.confirmed))) {
    throw new KliqueError(
      `${name} is running already.`,
      `To queue the rest of it, first: klique stop ${shellQuote(name)}`,
    );
  }
  if (queue.stack_on === null) return { stack_on: null };
  const parent = runs.run(queue.stack_on);
  if (!parent) throw new KliqueError(`${queue.stack_on} has no run to stack on.`, 'Add that plan first.');
  if (resumed?.queue?.status === 'waiting' && resumed.queue.stack_on?.id !== parent.id) {
    const cure = `To stack it on ${parent.name}, first: klique queue remove ${shellQuote(name)}`;
    throw new KliqueError(`${name} is in the queue already.`, cure);
  }
  if (resumed && hasBegun(resumed))
    throw new KliqueError(`${name} has work on ${resumed.base.name}, so it cannot be stacked.`, 'Leave out --stack.');
  if (standsOn(runs, parent, runs.run(plan)?.id))
    throw new KliqueError(`${parent.name} stands on ${name} itself.`, 'Leave out --stack.');
  if (candidate.opensPullRequests && parent.deliveries.some((delivery) => outcomeOf(parent, delivery) !== 'pr')) {
    throw new KliqueError(
      `A pull request of ${name} would have no base, since ${parent.name} is not pushed.`,
      `Leave out --stack, or first: klique run ${shellQuote(parent.name)} --open-pr --detach`,
    );
  }
  return { stack_on: { id: parent.id, name: parent.name } };
}

function standsOn(runs: Runs, run: Run, id: string | undefined): boolean {
  const parent = Object.values(runs.unfinished).find((other) => other.id === run.queue?.stack_on?.id);
  return run.id === id || (parent !== undefined && standsOn(runs, parent, id));
}
