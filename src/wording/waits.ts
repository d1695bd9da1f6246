import { count } from '../text/words.ts';
import type { Place } from '../workflow/parallel/places.ts';

/** Each completes "waits for task 2, ...". */
export const HELD_BACK = {
  report: 'as its implementer needs that work',
  checks: 'to see whether its checks pass with that work',
};

export function crowdAt(place: Place, limit: number): string {
  const are = limit === 1 ? 'is' : 'are';
  return place === 'checks'
    ? `${count(limit, 'task')} ${are} being checked`
    : `${count(limit, 'implementer')} ${are} at work`;
}
