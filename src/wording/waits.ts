import { count } from '../text/words.ts';
import { sharesFile } from '../workflow/parallel/needs.ts';
import type { Place } from '../workflow/parallel/places.ts';
import type { Task } from '../workflow/state.ts';
import { describeNeed } from './needs.ts';

/** Each completes "waits for task 2, ...". */
export const HELD_BACK = {
  report: 'as its implementer needs that work',
  checks: 'to see whether its checks pass with that work',
};

/** Why a task cannot start beside another. Null when the plan's order is all that there is to it. */
export function describeLink(task: Task, other: Task, isFast: boolean): string | null {
  const need = isFast && task.needs?.find(({ address }) => address === other.address);
  if (need) return describeNeed(need);
  if (task.depends_on.includes(other.address)) return describeNeed({ kind: 'stated', via: null });
  if (sharesFile(task, other)) return describeNeed({ kind: 'file', via: null });
  const isUnknown = isFast && !task.needs && task.delivery === other.delivery;
  return isUnknown ? describeNeed({ kind: 'order', via: null }) : null;
}

export function crowdAt(place: Place, limit: number): string {
  const are = limit === 1 ? 'is' : 'are';
  return place === 'checks'
    ? `${count(limit, 'task')} ${are} being checked`
    : `${count(limit, 'implementer')} ${are} at work`;
}
