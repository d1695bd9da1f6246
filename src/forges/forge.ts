import type { Environment } from '../system/environment/environment.ts';
import type { Ci, Look, Reply } from './look.ts';
import type { PullRequest } from './pull-request.ts';

export type { PullRequest };

/**
 * Where pull requests live. Each failure is a KliqueError that says what to do about it.
 * To add one, write a folder like gitea/ and list it in kinds.ts.
 */
export interface Forge {
  /** The name that people know, such as "GitHub". */
  name: string;
  /** If the branch has an open pull request already, that one is returned. */
  open(request: NewPullRequest): Promise<Opened>;
  /** Null for a forge that can only open a pull request. */
  api: ForgeApi | null;
}

export interface ForgeApi extends Feedback {
  /** Fails unless there is a login that the forge takes and that sees the repository. It changes nothing. */
  checkLogin(): Promise<void>;
  /** The branch's open pull request, else its newest. */
  find(head: string): Promise<PullRequest | null>;
  read(number: number): Promise<PullRequest>;
  edit(number: number, changes: { base?: string; body?: string }): Promise<void>;
  /** Null when the repository has no issue or pull request of this number. */
  readIssue(number: number): Promise<Issue | null>;
}

/** The login and people's rights are kept between calls, so whoever polls should keep the forge. */
export interface Feedback {
  look(number: number): Promise<Look>;
  /** Of the branch's newest commit, in the repository that gets the pull requests. Null if that cannot be read. */
  ciOf(branch: string): Promise<Ci | null>;
  /** In the thread where the forge can, else as a comment that links what it answers. It is safe to do twice. */
  reply(number: number, reply: Reply): Promise<void>;
}

export interface NewPullRequest {
  title: string;
  body: string;
  /** Plain branch names, also for a fork. */
  head: string;
  base: string;
  draft: boolean;
}

export interface Opened extends PullRequest {
  /** Someone had opened it before, so its title and body may not be the ones asked for. */
  wasOpen?: true;
}

/** Its title and body are outside text. */
export interface Issue {
  url: string;
  /** Pull requests share the issues' numbers. A `moved` issue is in another repository now. */
  state: 'open' | 'closed' | 'moved' | 'pull_request';
  title: string;
  body: string;
  author: string;
}

/** What CI or a reviewer on the forge says about a pull request. It is untrusted text. */
export interface Remark {
  /** Such as `CI: test (failure)` or `sam on src/a.ts:12`. */
  source: string;
  text: string;
  url: string | null;
}

export interface ForgeContext {
  /** The URLs of the remote that gets the pull request and of the one that is pushed to. They differ for a fork. */
  baseUrl: string;
  pushUrl: string;
  /** The config's `forge`, `forge_url` and `pr_command`. */
  kind: string | null;
  url: string | null;
  command: string | null;
  /** The repository's own config gave `url`, so it may not send a token to another host than the remote's. */
  isUrlFromRepo?: boolean;
  env: Environment;
  /** The person's checkout. */
  cwd: string;
  /** This folder exists and stays the same for a branch, so that what `pr_command` did is known after a crash. */
  folder: string;
  /** The descriptor of a lock that `pr_command` holds until it ends, even if the engine dies. Null for no lock. */
  lock: number | null;
  timeoutMs: number;
  abort: AbortSignal;
  /** Called for each request that is sent. */
  onRequest?(): void;
  /** With this, a request that meets a rate limit waits and is sent again. `why` is such as "GitHub's rate limit". */
  onLimit?(untilMs: number, why: string): void;
}

/** Where the pull request goes. Repositories are named `owner/name`. */
export interface Target {
  /** The forge's web address. Null for a remote that is a path, with no `forge_url`. */
  site: string | null;
  repository: string | null;
  /** Null when branches are pushed to the repository itself. */
  fork: string | null;
}
