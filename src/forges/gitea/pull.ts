import * as z from 'zod';
import type { PullRequest } from '../forge.ts';
import { CommonPull, pullRequestOf } from '../pulls.ts';

export const DRAFT_MARK = /^(WIP:|\[WIP\])\s*/i;

export const Pull = CommonPull.extend({
  merged: z.boolean(),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
  head: z.object({
    // Unlike `ref`, the label keeps the branch's name after the branch is deleted.
    label: z.string(),
    sha: z.string(),
    repo_id: z.number(),
    repo: z.object({ owner: z.object({ login: z.string() }) }).nullish(),
  }),
});
export type Pull = z.infer<typeof Pull>;

export function fromGitea(pull: Pull): PullRequest {
  return { ...pullRequestOf(pull, pull.merged), title: pull.title.replace(DRAFT_MARK, '') };
}
