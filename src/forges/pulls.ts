import * as z from 'zod';
import { KliqueError } from '../errors.ts';
import type { NewPullRequest, Opened, PullRequest } from './forge.ts';
import { orNull } from './response.ts';

/** The fields of a pull request that GitHub's API and Gitea's have in common. */
export const CommonPull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  title: z.string(),
  body: z.string().nullish(),
  base: z.object({ ref: z.string() }),
  head: z.object({ sha: z.string() }),
});

export function pullRequestOf(pull: z.infer<typeof CommonPull>, isMerged: boolean): PullRequest {
  const { number, html_url: url, title, body, base, head } = pull;
  const state = isMerged ? 'merged' : pull.state;
  return { number, url, state, title, body: body ?? '', base: base.ref, headCommit: head.sha || null };
}

/** Looks for an open pull request first, and again after a failure: the response may be lost, or someone was quicker. */
export async function openOnce(
  request: NewPullRequest,
  findOpen: (head: string) => Promise<PullRequest | null>,
  create: (request: NewPullRequest) => Promise<PullRequest>,
): Promise<Opened> {
  const existing = await findOpen(request.head);
  if (existing) return { ...existing, wasOpen: true };
  try {
    return await create(request);
  } catch (error) {
    const made = error instanceof KliqueError && (await orNull(findOpen(request.head)));
    if (made) return made;
    throw error;
  }
}
