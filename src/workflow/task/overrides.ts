import type { ActiveTask, Feedback, Findings, Override, Reviewer, Task } from '../state.ts';

export function refusersIn({ by, second }: Pick<Findings, 'by' | 'second'>): Reviewer[] {
  return second ? [by, second] : [by];
}

export function acceptedDespite(feedback: Feedback | null): Override[] {
  if (feedback?.kind === 'review') return refusersIn(feedback).map((by) => ({ kind: 'open_findings', by }));
  if (feedback?.kind !== 'checks') return [{ kind: 'accepted' }];
  return [{ kind: 'failing_checks', failed: feedback.failed.map(({ command, ending }) => ({ command, ending })) }];
}

/** Every way in which the person let this task through. They go into its commit and its status. */
export function overridesOf({ overrides, work, last_verify_result: checked }: ActiveTask): Override[] {
  const waivers = [...new Set(work.waived)].map((by): Override => ({ kind: 'waived', by }));
  return [...overrides, ...waivers, ...(checked === 'deferred' ? [{ kind: 'deferred' } as const] : [])];
}

/** The person had the files committed as they were, whatever checks and reviews had said. */
export function isForced({ kind }: Override): boolean {
  return kind !== 'waived' && kind !== 'deferred';
}

export function wasDoneByHand({ overrides }: Task): boolean {
  return overrides.some(({ kind }) => kind === 'done_by_hand');
}
