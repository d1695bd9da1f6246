import { oneLine } from '../text/printable.ts';
import type { Discussion, Post } from './discussion.ts';
import type { Reply } from './look.ts';

// The marker comes first: there no open code fence can show it, and a quotation of it starts with ">".
const MARKER = /^<!-- klique reply ([A-Za-z0-9-]+) -->/;

export function isReply(post: Post): boolean {
  return keyOf(post) !== null;
}

/** A reply counts also where it has since been resolved or minimised. */
export function wasPosted({ comments, threads }: Discussion, { key }: Reply): boolean {
  return [...comments, ...threads.flatMap(({ posts }) => posts)].some((post) => keyOf(post) === key);
}

export function textInThread({ key, body }: Reply): string {
  const marker = `<!-- klique reply ${key} -->`;
  if (MARKER.exec(marker)?.[1] !== key) throw new Error(`A reply's key may not be ${JSON.stringify(key)}.`);
  return `${marker}\n\n${body}`;
}

/** For a comment on the whole pull request. It links what it answers, unless that has been deleted. */
export function textAsComment({ comments, reviews, threads }: Discussion, reply: Reply): string {
  const thread = threads.find(({ id }) => id === reply.conversation);
  const url = (thread?.posts[0] ?? [...comments, ...reviews].find(({ id }) => id === reply.conversation))?.url;
  return textInThread(url ? { ...reply, body: `In reply to ${oneLine(url)}\n\n${reply.body}` } : reply);
}

/** Anyone can copy a marker, so it counts only in a post of klique's own login. */
function keyOf({ by, body }: Post): string | null {
  return (by === 'self' && MARKER.exec(body)?.[1]) || null;
}
