import * as z from 'zod';
import type { Remark } from '../forge.ts';
import { type Comment, changesRemark, ciRemark, threadRemarks } from '../remarks.ts';
import type { GiteaClient } from './client.ts';

const Status = z.object({
  context: z.string(),
  status: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const LatestStatuses = z.object({ statuses: z.array(Status).nullish() }).transform(({ statuses }) => statuses ?? []);

const Post = z.object({
  id: z.number(),
  user: z.object({ login: z.string() }).nullish(),
  body: z.string(),
  html_url: z.string(),
});
const Review = Post.extend({ state: z.string(), dismissed: z.boolean(), comments_count: z.number() });
const LineComment = Post.extend({
  path: z.string(),
  // The line in the new file and in the old one. One of them is 0.
  position: z.number(),
  original_position: z.number(),
  resolver: z.object({}).nullish(),
});
type Review = z.infer<typeof Review>;
type LineComment = z.infer<typeof LineComment>;

export async function fetchFeedback(client: GiteaClient, number: number, commit: string | null): Promise<Remark[]> {
  const remarks = commit ? await fetchFailedStatuses(client, commit) : [];
  const reviews: Review[] = [];
  for await (const review of client.list(`pulls/${number}/reviews`, z.array(Review))) {
    if (review.state !== 'PENDING') reviews.push(review);
  }
  remarks.push(...requestedChanges(reviews));
  for (const { id } of reviews.filter((review) => review.comments_count > 0)) {
    const comments = await client.call('GET', `pulls/${number}/reviews/${id}/comments`, z.array(LineComment));
    remarks.push(...unresolvedThreads(comments));
  }
  return remarks;
}

async function fetchFailedStatuses(client: GiteaClient, commit: string): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for await (const found of client.list(`commits/${encodeURIComponent(commit)}/status`, LatestStatuses)) {
    const { context, status, description, target_url: link } = found;
    // Gitea's own Actions give a link without the host.
    const url = link?.startsWith('/') ? new URL(link, client.site).href : link;
    if (status === 'failure' || status === 'error') remarks.push(ciRemark(context, status, description ?? '', url));
  }
  return remarks;
}

/** Each reviewer's last verdict counts. A verdict with no text is left out, since its line comments say what is wrong. */
function requestedChanges(reviews: Review[]): Remark[] {
  const verdicts = reviews.filter(({ state }) => state === 'APPROVED' || state === 'REQUEST_CHANGES').sort(byAge);
  return [...new Map(verdicts.map((review) => [review.user?.login, review])).values()]
    .filter(({ state, dismissed, body }) => state === 'REQUEST_CHANGES' && !dismissed && body.trim())
    .map((review) => changesRemark(commentOf(review)));
}

/** A conversation is a review's comments on one line. Only its first comment is marked as resolved. */
function unresolvedThreads(comments: LineComment[]): Remark[] {
  const threads = new Map<string, [LineComment, ...LineComment[]]>();
  for (const comment of comments.toSorted(byAge)) {
    const place = `${comment.position} ${comment.original_position} ${comment.path}`;
    threads.set(place, [...(threads.get(place) ?? []), comment]);
  }
  return [...threads.values()].flatMap((thread) => {
    const [{ resolver, path, position, original_position: oldLine }] = thread;
    return resolver ? [] : threadRemarks(path, position || oldLine, thread.map(commentOf));
  });
}

function byAge(one: { id: number }, other: { id: number }): number {
  return one.id - other.id;
}

function commentOf({ user, body, html_url: url }: z.infer<typeof Post>): Comment {
  return { author: user?.login ?? null, body, url };
}
