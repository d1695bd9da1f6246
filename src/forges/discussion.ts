import type { Conversation, Look, Message } from './look.ts';

/** All that has been said on a pull request, in terms that every forge shares. Nothing unsubmitted is in it. */
export interface Discussion {
  comments: Post[];
  reviews: Review[];
  threads: Thread[];
}

export interface Post extends Omit<Message, 'standing'> {
  by: 'self' | 'bot' | 'person';
  /** A later post has a higher number. */
  order: number;
  isMinimised: boolean;
}

export interface Review extends Post {
  verdict: Look['review'] | 'dismissed';
}

export interface Thread {
  id: string;
  place: Conversation['place'];
  isResolved: boolean;
  posts: Post[];
}
