import { ROLE_NAMES } from '../../wording/terms.ts';
import { type Override, REVIEWERS } from '../../workflow/state.ts';

/** Released versions wrote these into their state and into commits, so they stay, however overrides are worded later. */
const SENTENCES = new Map<string, Override>([
  ['marked done by hand', { kind: 'done_by_hand' }],
  ['accepted without passing its checks and reviews', { kind: 'accepted' }],
  ["the project's checks fail and were deferred", { kind: 'deferred' }],
  ...REVIEWERS.flatMap((by): [string, Override][] => [
    [`${ROLE_NAMES[by]} waived`, { kind: 'waived', by }],
    [`accepted with open findings of the ${ROLE_NAMES[by]}`, { kind: 'open_findings', by }],
  ]),
]);

/** Reads an override from a format-1 state, or from a commit's trailer. */
export function readOverride(text: string): Override {
  return { ...(SENTENCES.get(text) ?? { kind: 'quoted', text }) };
}
