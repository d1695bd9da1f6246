import * as z from 'zod';
import { openConversations, verdictOf } from '../conversations.ts';
import type { Feedback } from '../forge.ts';
import { Refused } from '../refused.ts';
import { textAsComment, textInThread, wasPosted } from '../replies.ts';
import { Permission, Writers } from '../writers.ts';
import { COMMIT_FIELDS, Commit, readCi } from './ci.ts';
import type { GitHubClient } from './client.ts';
import { DISCUSSION_FIELDS, FirstPages, readDiscussion } from './discussion.ts';

const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;

const LOOK_FIELDS = `number url state title body baseRefName headRefOid mergeable ${DISCUSSION_FIELDS}
  commits(last: 1) { nodes { commit { ${COMMIT_FIELDS} } } }`;
const Pull = FirstPages.extend({
  number: z.number(),
  url: z.string(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  title: z.string(),
  body: z.string(),
  baseRefName: z.string(),
  headRefOid: z.string(),
  mergeable: z.string(),
  commits: z.object({ nodes: z.array(z.object({ commit: Commit }).nullable()).nullable() }),
});

const BRANCH_QUERY = `query($owner: String!, $name: String!, $ref: String!) { repository(owner: $owner, name: $name) {
  ref(qualifiedName: $ref) { target { ... on Commit { ${COMMIT_FIELDS} } } } } }`;
const Branch = z.object({ repository: z.object({ ref: z.object({ target: Commit }).nullable() }) });

const Posted = z.object({ id: z.number() });

/** `locate` gives the repository's present owner and name. */
export function githubFeedback(client: GitHubClient, locate: () => Promise<{ owner: string; name: string }>): Feedback {
  const root = () => locate().then(({ owner, name }) => `repos/${owner}/${name}`);
  const writers = new Writers(async (path) => client.call('GET', `${await root()}/${path}`, Permission));

  async function queryPull<T>(number: number, fields: string, schema: z.ZodType<T>) {
    const query = `query($owner: String!, $name: String!, $number: Int!) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) { ${fields} } } }`;
    const Answer = z.object({ repository: z.object({ pullRequest: schema }) });
    const { data, isWithheld } = await client.query(query, { ...(await locate()), number }, Answer);
    return { pull: data.repository.pullRequest, isWithheld };
  }

  /** False when GitHub will not take it there, as while the person has a review of their own under way. */
  async function postInThread(number: number, commentId: string, body: string): Promise<boolean> {
    const path = `${await root()}/pulls/${number}/comments/${encodeURIComponent(commentId)}/replies`;
    try {
      await client.call('POST', path, Posted, { body });
      return true;
    } catch (error) {
      if (error instanceof Refused && [404, 422].includes(error.response.status)) return false;
      throw error;
    }
  }

  return {
    async look(number) {
      const { pull, isWithheld } = await queryPull(number, LOOK_FIELDS, Pull);
      const { url, title, body, baseRefName: base, headRefOid: headCommit } = pull;
      const listed = pull.commits.nodes?.[0]?.commit;
      const commit = listed ?? { oid: headCommit, statusCheckRollup: null };
      const discussion = await readDiscussion(client, pull);
      return {
        pr: { number: pull.number, url, state: STATES[pull.state], title, body, base, headCommit },
        hasConflict: pull.state === 'OPEN' && pull.mergeable === 'CONFLICTING',
        review: verdictOf(discussion),
        ci: await readCi(client, await root(), commit, isWithheld),
        conversations: await openConversations(discussion, writers),
      };
    },

    async ciOf(branch) {
      const variables = { ...(await locate()), ref: `refs/heads/${branch}` };
      const { data, isWithheld } = await client.query(BRANCH_QUERY, variables, Branch);
      return data.repository.ref && readCi(client, await root(), data.repository.ref.target, isWithheld);
    },

    async reply(number, reply) {
      const discussion = await readDiscussion(client, (await queryPull(number, DISCUSSION_FIELDS, FirstPages)).pull);
      if (wasPosted(discussion, reply)) return;
      const replyTo = discussion.threads.find(({ id }) => id === reply.conversation)?.replyTo;
      if (replyTo && (await postInThread(number, replyTo, textInThread(reply)))) return;
      const body = textAsComment(discussion, reply);
      await client.call('POST', `${await root()}/issues/${number}/comments`, Posted, { body });
    },
  };
}
