import { KliqueError } from '../errors.ts';
import { orNull } from './answer.ts';
import type { NewPullRequest, Opened, PullRequest } from './forge.ts';

/** Looks before it creates, and again after a failure: the answer may have been lost, or someone else been quicker. */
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
