import { KliqueError } from '../errors.ts';
import type { NewPullRequest, Opened, PullRequest } from './forge.ts';
import { orNull } from './response.ts';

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
