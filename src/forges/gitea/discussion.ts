import * as z from 'zod';
import type { Post, Review, Thread } from '../discussion.ts';
import type { GiteaClient } from './client.ts';

/** The built-in user that a job of Actions posts as. The API marks no other account as a bot. */
const ACTIONS_USER = -2;

const VERDICTS = new Map<string, Review['verdict']>([
  ['APPROVED', 'approved'],
  ['REQUEST_CHANGES', 'changes_requested'],
  ['COMMENT', null],
]);

const Written = z.object({
  id: z.number(),
  user: z.object({ id: z.number(), login: z.string() }).nullish(),
  body: z.string(),
  html_url: z.string(),
});
const ListedReview = Written.extend({ state: z.string(), dismissed: z.boolean(), comments_count: z.number() });
const LineComment = Written.extend({
  path: z.string(),
  // The line in the new file and in the old one. One of them is 0.
  position: z.number(),
  original_position: z.number(),
  resolver: z.object({}).nullish(),
});

/** `self` is the id of klique's own account, if that is known. The server gives this list whole. */
export async function readComments(client: GiteaClient, number: number, self: number | null): Promise<Post[]> {
  const comments = await client.call('GET', `issues/${number}/comments`, z.array(Written));
  return comments.map((comment) => postFrom(comment, self));
}

/** Each review with line comments costs a request, since nothing else tells whether they have been resolved. */
export async function readReviews(client: GiteaClient, number: number, self: number | null) {
  const reviews: Review[] = [];
  const threads: Thread[] = [];
  for (const review of await client.listAll(`pulls/${number}/reviews`, z.array(ListedReview))) {
    const verdict = VERDICTS.get(review.state);
    // The list also has unsent reviews, and requests for one.
    if (verdict === undefined) continue;
    const id = `review-${review.id}`;
    reviews.push({ ...postFrom(review, self), id, verdict: review.dismissed ? 'dismissed' : verdict });
    if (review.comments_count === 0) continue;
    const comments = await client.call('GET', `pulls/${number}/reviews/${review.id}/comments`, z.array(LineComment));
    threads.push(...threadsOf(comments, self));
  }
  return { reviews, threads };
}

/** A thread is a review's comments on one line. Only its first comment is marked as resolved. */
function threadsOf(comments: z.infer<typeof LineComment>[], self: number | null): Thread[] {
  const threads = new Map<string, Thread>();
  for (const comment of comments.toSorted((one, other) => one.id - other.id)) {
    const { id, path, position, original_position: oldLine, resolver } = comment;
    const key = `${position} ${oldLine} ${path}`;
    const place = { path, line: position || oldLine || null };
    const thread = threads.get(key) ?? { id: `thread-${id}`, place, isResolved: Boolean(resolver), posts: [] };
    thread.posts.push(postFrom(comment, self));
    threads.set(key, thread);
  }
  return [...threads.values()];
}

function postFrom({ id, user, body, html_url: url }: z.infer<typeof Written>, self: number | null): Post {
  const isBot = user?.id === ACTIONS_USER;
  const others = isBot ? 'bot' : 'person';
  return {
    id: `comment-${id}`,
    // An account that is gone is given as "Ghost", with an id below 1.
    author: user && (user.id > 0 || isBot) ? user.login : null,
    by: user && user.id === self ? 'self' : others,
    body,
    url: url || null,
    // Reviews are numbered apart from comments, but a review's link has its number among the comments.
    order: Number(/#issuecomment-(\d+)$/.exec(url)?.[1] ?? id),
    isMinimised: false,
  };
}
