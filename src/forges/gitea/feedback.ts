import * as z from 'zod';
import { openConversations, verdictOf } from '../conversations.ts';
import type { Feedback } from '../forge.ts';
import { unlessDenied } from '../refused.ts';
import { textAsComment, wasPosted } from '../replies.ts';
import { Permission, Writers } from '../writers.ts';
import { readCi } from './ci.ts';
import type { GiteaClient } from './client.ts';
import { Conflicts, Mergeability } from './conflicts.ts';
import { readComments, readReviews } from './discussion.ts';
import { DRAFT_MARK, fromGitea, Pull } from './pull.ts';

const PullInFull = z.intersection(Pull, Mergeability.extend({ comments: z.number(), draft: z.boolean().optional() }));
const Branch = z.object({ commit: z.object({ id: z.string() }) });
const Identified = z.object({ id: z.number() });

export function giteaFeedback(client: GiteaClient): Feedback {
  const writers = new Writers((path) => client.call('GET', path, Permission));
  const conflicts = new Conflicts();
  const readSelf = async () => (await client.call('GET', '/user', Identified)).id;
  /** The id of klique's own account. Null when the token may not ask, and undefined until it has. */
  let self: number | null | undefined;

  return {
    /** A token with only `write:repository` gets all but the comments on the whole pull request. */
    async look(number) {
      const pull = await client.call('GET', `pulls/${number}`, PullInFull);
      const pr = fromGitea(pull);
      if (self === undefined) self = client.hasToken ? await unlessDenied(readSelf()) : null;
      const comments = pull.comments > 0 ? await unlessDenied(readComments(client, number, self)) : null;
      const discussion = { comments: comments ?? [], ...(await readReviews(client, number, self)) };
      return {
        pr,
        hasConflict: conflicts.observe(pull, pull.draft ?? DRAFT_MARK.test(pull.title)),
        review: verdictOf(discussion),
        ci: pr.headCommit ? await readCi(client, pr.headCommit) : null,
        conversations: await openConversations(discussion, writers),
      };
    },

    async ciOf(branch) {
      const found = await unlessDenied(client.call('GET', `branches/${encodeURIComponent(branch)}`, Branch));
      return found && readCi(client, found.commit.id);
    },

    /** Gitea's API cannot add to a thread. */
    async reply(number, reply) {
      client.requireToken();
      self ??= await readSelf();
      const comments = await readComments(client, number, self);
      if (wasPosted({ comments, reviews: [], threads: [] }, reply)) return;
      const body = textAsComment({ comments, ...(await readReviews(client, number, self)) }, reply);
      await client.call('POST', `issues/${number}/comments`, Identified, { body });
    },
  };
}
