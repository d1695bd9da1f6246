import { KliqueError } from '../../errors.ts';
import { planName } from '../../project/plans/name.ts';
import type { Params } from '../../protocol/methods.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { describeMissingBase } from '../../wording/queue.ts';
import { outcomeOf } from '../../workflow/delivery/due.ts';
import type { QueueRequest } from '../../workflow/events.ts';
import { isBusy } from '../../workflow/next.ts';
import { hasBegun } from '../../workflow/queries.ts';
import { isAbove, runsBelow } from '../../workflow/queue/order.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';
import { runsIn } from './turns.ts';

interface Candidate {
  name: string;
  /** The plan's run, if that is to go on. */
  resumed: Run | undefined;
  opensPullRequests: boolean;
  base: string;
}

/** Such as HEAD, HEAD~2 and @{-1}. */
const FOLLOWS_CHECKOUT = /^(?:(?:[A-Z]+_)?HEAD|@)(?:$|[~^@{])/;

/** What `klique queue add` means for a run. It refuses what would otherwise go wrong in the night. */
export function admit(runs: Runs, { queue, repo }: Params<'run'>, candidate: Candidate): QueueRequest | null {
  if (!queue) return null;
  const { name, resumed, base } = candidate;
  if (resumed && (isBusy(resumed) || (resumed.mode === 'running' && resumed.confirmed))) {
    throw new KliqueError(
      `${name} is running already.`,
      `To queue the rest of it, first: klique stop ${shellQuote(name)}`,
    );
  }
  if (FOLLOWS_CHECKOUT.test(base) && !(resumed && hasBegun(resumed))) {
    throw new KliqueError(
      `${base} may stand for something else by the time that ${name} starts.`,
      'Give --base a branch, a tag or a commit.',
    );
  }
  if (queue.stack_on === null) return { stack_on: null };
  const below = planName(queue.stack_on, repo);
  if (resumed?.queue?.status === 'waiting' && resumed.queue.stack_on?.name !== below) {
    const cure = `To stack it on ${below}, first: klique queue remove ${shellQuote(name)}`;
    throw new KliqueError(`${name} is in the queue already.`, cure);
  }
  if (resumed && hasBegun(resumed))
    throw new KliqueError(`${name} has work on ${resumed.base.name}, so it cannot be stacked.`, 'Leave out --stack.');
  if (queue.is_below_to_come) return { stack_on: { id: '', name: below } };
  const parent = runs.run(queue.stack_on);
  if (!parent) throw new KliqueError(`${below} has no run to stack on.`, 'Add that plan first.');
  const all = runsIn(runs, repo);
  if ([parent, ...runsBelow(parent, all)].some((run) => run.name === name) || isAbove(parent, name, all))
    throw new KliqueError(`${parent.name} stands on ${name} itself.`, 'Leave out --stack.');
  if (candidate.opensPullRequests && parent.deliveries.some((delivery) => outcomeOf(parent, delivery) !== 'pr')) {
    const cure = `Leave out --stack, or first: klique run ${shellQuote(parent.name)} --open-pr --detach`;
    throw new KliqueError(describeMissingBase(name, parent.name), cure);
  }
  return { stack_on: { id: parent.id, name: parent.name } };
}
