import type { Discussion, Post, Review } from './discussion.ts';
import type { Conversation, Look, Message } from './look.ts';
import { isReply } from './replies.ts';
import type { Writers } from './writers.ts';

export function verdictOf({ reviews }: Discussion): Look['review'] {
  const verdicts = lastVerdicts(reviews).map(({ verdict }) => verdict);
  if (verdicts.includes('changes_requested')) return 'changes_requested';
  return verdicts.includes('approved') ? 'approved' : null;
}

export async function openConversations(discussion: Discussion, writers: Writers): Promise<Conversation[]> {
  const { comments, reviews, threads } = discussion;
  const requests = lastVerdicts(reviews).filter(({ verdict }) => verdict === 'changes_requested');
  const alone = (post: Post, requestsChanges = false) => ({ id: post.id, place: null, requestsChanges, posts: [post] });
  const open = [
    ...[...comments, ...reviews.filter(({ verdict }) => verdict === null)].map((post) => alone(post)),
    ...requests.map((review) => alone(review, true)),
    ...threads.filter(({ isResolved }) => !isResolved).map((thread) => ({ ...thread, requestsChanges: false })),
  ].sort((one, other) => (one.posts[0]?.order ?? 0) - (other.posts[0]?.order ?? 0));

  const conversations: Conversation[] = [];
  for (const { id, place, requestsChanges, posts } of open) {
    const messages: Message[] = [];
    // One at a time, since GitHub limits requests that come together.
    for (const post of posts.filter(isWorthReading)) messages.push(await messageFrom(post, writers));
    if (messages.length > 0) conversations.push({ id, place, requestsChanges, messages });
  }
  return conversations;
}

function lastVerdicts(reviews: Review[]): Review[] {
  const verdicts = reviews.filter(({ verdict }) => verdict).sort((one, other) => one.order - other.order);
  return [...new Map(verdicts.map((review) => [review.author ?? review.id, review])).values()];
}

function isWorthReading(post: Post): boolean {
  return !post.isMinimised && post.body.trim() !== '' && !isReply(post);
}

async function messageFrom({ id, author, by, body, url }: Post, writers: Writers): Promise<Message> {
  if (by !== 'person') return { id, author, standing: by, body, url };
  return { id, author, standing: author && (await writers.has(author)) ? 'writer' : 'other', body, url };
}
