import * as z from 'zod';

const CHECK_MS = 5000;

export const Mergeability = z.object({
  number: z.number(),
  state: z.string(),
  mergeable: z.boolean(),
  merge_base: z.string().nullish(),
  base: z.object({ sha: z.string() }),
  head: z.object({ sha: z.string() }),
});

/**
 * Gitea's `mergeable` is false for a conflict, but also for a draft and while the server is checking after a push.
 * So a conflict is believed only when it has lasted, on the same two commits.
 */
export class Conflicts {
  private readonly suspected = new Map<number, { commits: string; sinceMs: number }>();

  observe({ number, state, mergeable, merge_base, base, head }: z.infer<typeof Mergeability>, isDraft: boolean) {
    if (mergeable || isDraft || state !== 'open' || merge_base === base.sha) {
      this.suspected.delete(number);
      return false;
    }
    const commits = `${base.sha} ${head.sha}`;
    const earlier = this.suspected.get(number);
    if (earlier?.commits === commits) return Date.now() - earlier.sinceMs >= CHECK_MS;
    this.suspected.set(number, { commits, sinceMs: Date.now() });
    return false;
  }
}
