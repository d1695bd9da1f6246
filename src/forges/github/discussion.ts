import * as z from 'zod';
import type { Discussion, Post, Review, Thread } from '../discussion.ts';
import type { GitHubClient } from './client.ts';
import { Connection } from './graphql.ts';

const VERDICTS = new Map<string, Review['verdict']>([
  ['APPROVED', 'approved'],
  ['CHANGES_REQUESTED', 'changes_requested'],
  ['DISMISSED', 'dismissed'],
]);

const POST_FIELDS = 'id author { __typename login } viewerDidAuthor body url publishedAt isMinimized';
const Written = z.object({
  id: z.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
  viewerDidAuthor: z.boolean(),
  body: z.string(),
  url: z.string(),
  publishedAt: z.string().nullable(),
  isMinimized: z.boolean(),
});
const Submittable = Written.extend({ state: z.string() });

const COMMENTS = new Connection('PullRequest', 'comments', POST_FIELDS, Written);
const REVIEWS = new Connection('PullRequest', 'reviews', `${POST_FIELDS} state`, Submittable);
const LINE_COMMENTS = new Connection(
  'PullRequestReviewThread',
  'comments',
  `${POST_FIELDS} state fullDatabaseId`,
  Submittable.extend({ fullDatabaseId: z.string().nullable() }),
);
const THREADS = new Connection(
  'PullRequest',
  'reviewThreads',
  `id isResolved path line originalLine ${LINE_COMMENTS.selection()}`,
  z.object({
    id: z.string(),
    isResolved: z.boolean(),
    path: z.string(),
    line: z.number().nullable(),
    originalLine: z.number().nullable(),
    comments: LINE_COMMENTS.schema,
  }),
);

export const DISCUSSION_FIELDS = `id ${COMMENTS.selection()} ${REVIEWS.selection()} ${THREADS.selection()}`;
export const FirstPages = z.object({
  id: z.string(),
  comments: COMMENTS.schema,
  reviews: REVIEWS.schema,
  reviewThreads: THREADS.schema,
});

interface GitHubDiscussion extends Discussion {
  /** `replyTo` is the number by which the REST API knows a thread's first comment. */
  threads: (Thread & { replyTo: string | null })[];
}

/** Makes a request only for a list that is longer than its first page. */
export async function readDiscussion(client: GitHubClient, pull: z.infer<typeof FirstPages>) {
  const comments = readable(await COMMENTS.readAll(client, pull.id, pull.comments)).map(postFrom);
  const reviews = readable(await REVIEWS.readAll(client, pull.id, pull.reviews))
    .filter(isSubmitted)
    .map((review) => ({ ...postFrom(review), verdict: VERDICTS.get(review.state) ?? null }));
  const discussion: GitHubDiscussion = { comments, reviews, threads: [] };
  for (const thread of readable(await THREADS.readAll(client, pull.id, pull.reviewThreads))) {
    const { id, isResolved, path, line, originalLine } = thread;
    const written = readable(await LINE_COMMENTS.readAll(client, id, thread.comments)).filter(isSubmitted);
    const place = { path, line: line ?? originalLine };
    const replyTo = written[0]?.fullDatabaseId ?? null;
    discussion.threads.push({ id, place, isResolved, replyTo, posts: written.map(postFrom) });
  }
  return discussion;
}

function readable<T>(nodes: (T | null)[]): T[] {
  return nodes.filter((node) => node !== null);
}

function isSubmitted({ state }: z.infer<typeof Submittable>): boolean {
  return state !== 'PENDING';
}

function postFrom({ id, author, viewerDidAuthor, body, url, publishedAt, isMinimized }: z.infer<typeof Written>): Post {
  const others = author?.__typename === 'Bot' ? 'bot' : 'person';
  return {
    id,
    author: author?.login.replace(/\[bot\]$/, '') ?? null,
    by: viewerDidAuthor ? 'self' : others,
    body,
    url,
    order: Date.parse(publishedAt ?? '') || 0,
    isMinimised: isMinimized,
  };
}
