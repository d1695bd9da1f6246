/** How an override is worded. Commits keep these words, and they are read back from there. */

import type { ActiveTask, Feedback, Role } from '../state.ts';
import { REVIEWERS } from '../state.ts';
import { failures, ROLE_NAMES } from '../wording.ts';

export const DONE_BY_HAND = 'marked done by hand';
const DEFERRAL = "the project's checks fail and were deferred";

export function acceptedDespite(feedback: Feedback | null): string {
  if (feedback?.kind === 'checks') return `accepted with failing checks: ${failures(feedback.failed)}`;
  if (feedback?.kind === 'review') return `accepted with open findings of the ${ROLE_NAMES[feedback.by]}`;
  return 'accepted without passing its checks and reviews';
}

/** Every way in which the person let this task through. They go into its commit and its status. */
export function overridesOf(task: ActiveTask): string[] {
  const waivers = task.work.waived.map(waiverOf);
  const deferral = task.last_verify_result === 'deferred' ? [DEFERRAL] : [];
  return [...new Set([...task.overrides, ...waivers, ...deferral])];
}

/** Those by which the person had the files committed as they were, whatever checks and reviews had said. */
export function forcedOf(overrides: readonly string[]): string[] {
  return overrides.filter((text) => text !== DEFERRAL && !REVIEWERS.some((by) => text === waiverOf(by)));
}

export function waiverOf(reviewer: Role): string {
  return `${ROLE_NAMES[reviewer]} waived`;
}
