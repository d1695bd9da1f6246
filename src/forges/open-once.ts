import { KliqueError } from '../errors.ts';
import { orNull } from './answer.ts';
import type { Opened, PullRequest } from './forge.ts';

/** Looks before it creates, and again after a failure: the answer may have been lost, or someone else been quicker. */
export async function openOnce(
  findOpen: () => Promise<PullRequest | null>,
  create: () => Promise<PullRequest>,
): Promise<Opened> {
  const existing = await findOpen();
  if (existing) return { ...existing, wasOpen: true };
  try {
    return await create();
  } catch (error) {
    const made = error instanceof KliqueError && (await orNull(findOpen()));
    if (made) return made;
    throw error;
  }
}
