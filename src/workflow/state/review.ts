import * as z from 'zod';
import { alerts } from './alerts.ts';
import { flag, text, texts } from './common.ts';
import { checks, review, reviewer, trouble } from './outcomes.ts';
import { variants } from './unions.ts';

// What `klique review` adds to a run.

/** Work that was made elsewhere. `ref` is what to look up again, to see whether a branch has moved. */
export const givenWork = z.object({
  of: variants({ instance: { id: text, name: text }, branch: { ref: text, name: text } }),
  /** Its last commit, and its files. The two differ where an instance has uncommitted work. */
  commit: text,
  tree: text,
  has_uncommitted: flag,
  /** Where it forks from the branch of this name. */
  base: z.object({ name: text, commit: text }),
  /** Where the task's text comes from. Commit messages are the word of whoever made the work, not the person's. */
  purpose: z.enum(['text', 'prompts', 'commits']),
});
export type GivenWork = z.infer<typeof givenWork>;

const verdict = z.object({
  passed: flag,
  /** It was stopped before its checks and reviews had ended. */
  is_cut_short: flag,
  /** The files in klique's worktree were no longer the given ones. */
  is_altered: flag,
  checks,
  /** What kept the checks and the reviewers from starting. */
  obstacles: texts,
  alerts,
  reviews: z.array(review),
  /** The reviewers who were due and did not start. */
  unasked: z.array(reviewer),
});
export type Verdict = z.infer<typeof verdict>;

export const reviewOfWork = givenWork.extend({
  /** The files that the `format` commands would change. */
  unformatted: texts,
  /** The reviewers who gave no report that counts, even when reminded. */
  unheard: z.array(z.object({ by: reviewer, trouble })),
  verdict: verdict.nullable(),
});
export type ReviewOfWork = z.infer<typeof reviewOfWork>;
