import { clip, paragraphs } from '../../text/words.ts';
import type { DueReply } from '../../workflow/watch/replies.ts';
import { inert } from '../forge-text.ts';

const MAX_SUMMARY = 1500;

/** It is posted under the person's login, so it says who wrote it. A forge links a bare commit id by itself. */
export function replyText({ commit, summary }: DueReply): string {
  const outcome = commit
    ? `An agent has addressed this in ${commit}.`
    : 'An agent has looked at this, and changed nothing.';
  return paragraphs(outcome, summary && `> ${inert(clip(summary, MAX_SUMMARY))}`, '*Posted by klique.*');
}
