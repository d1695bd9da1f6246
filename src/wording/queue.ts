import type { Overview, QueueWait } from '../workflow/state.ts';

export function describeQueueWait({ why, name }: QueueWait): string {
  return {
    turn: `starts after ${name}`,
    stack: `starts on top of ${name}, once that has finished`,
    held: `stands on ${name}, which does not go on without you`,
    gone: `stands on a run of ${name} that is gone`,
    consent: 'waits for your yes',
  }[why];
}

/** The start question's row for a run that is being added to the queue. */
export function describeQueueTerms({ queue, push }: Overview): string {
  if (!queue) return '';
  if (queue.stack_on) return `it starts on top of ${queue.stack_on}, once that has finished`;
  const published =
    typeof push === 'string' ? '' : `\na push also publishes what you commit to ${queue.base} meanwhile`;
  return `it starts when its turn comes, from ${queue.base} as it then is${published}`;
}

export function describeMissingBase(plan: string, below: string): string {
  return `A pull request of ${plan} would have no base, since ${below} is not pushed.`;
}
