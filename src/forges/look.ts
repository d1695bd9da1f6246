import type { PullRequest } from './pull-request.ts';

// What a forge knows of a pull request. All of its text is untrusted.

export interface Look {
  pr: PullRequest;
  /** False also while the forge has yet to work that out. */
  hasConflict: boolean;
  /** By each reviewer's last verdict. A request for changes outweighs an approval. */
  review: 'approved' | 'changes_requested' | null;
  /** Of its last commit. Null when the login may not read that. */
  ci: Ci | null;
  /** Those that are still open, oldest first. */
  conversations: Conversation[];
}

/** The newest run of each check on one commit. The lists hold names, which are the same on every commit. */
export interface Ci {
  passed: string[];
  pending: string[];
  failed: Failure[];
  /** There are more checks, which the login may not read. */
  isPartial?: true;
}

export interface Failure {
  name: string;
  /** Such as `failure` or `cancelled`. */
  outcome: string;
  url: string | null;
  /** What it printed, cut to its useful end. This may cost a request. */
  readOutput(): Promise<string>;
}

/** A thread on a line, a comment on the whole pull request, or the text of a review that does not approve. */
export interface Conversation {
  /** What `reply` takes. It stays the same as messages are added. */
  id: string;
  /** Null unless it is a thread on a line. Only such a thread can be resolved. */
  place: { path: string; line: number | null } | null;
  requestsChanges: boolean;
  /** Never empty. klique's own replies are left out. */
  messages: Message[];
}

export interface Message {
  /** No other message of the pull request has it. */
  id: string;
  /** Null for an account that is gone. A bot's login is given without `[bot]`. */
  author: string | null;
  /** `self` is the login that klique uses. Anyone whose rights cannot be read is `other`. */
  standing: 'self' | 'writer' | 'bot' | 'other';
  body: string;
  url: string | null;
}

export interface Reply {
  conversation: string;
  /** Markdown that is safe to post. */
  body: string;
  /** Letters, digits and hyphens. A reply that this login has posted with the same key is not posted again. */
  key: string;
}
