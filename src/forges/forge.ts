import type { Environment } from '../system/environment/environment.ts';

/**
 * Where pull requests live. Each failure is a KliqueError that says how to mend it.
 * To add one, write a folder like gitea/ and list it in kinds.ts.
 */
export interface Forge {
  /** For people: "GitHub", "Gitea". */
  name: string;
  /** If the branch has an open pull request already, that one is returned. */
  open(request: NewPullRequest): Promise<Opened>;
  /** Null for a forge that can only open one. */
  api: ForgeApi | null;
}

export interface ForgeApi {
  /** Fails unless there is a login that the forge takes and that sees the repository. It changes nothing. */
  checkLogin(): Promise<void>;
  /** The branch's open pull request, else its newest. */
  find(head: string): Promise<PullRequest | null>;
  read(number: number): Promise<PullRequest>;
  edit(number: number, changes: { base?: string; body?: string }): Promise<void>;
  /** Its failed CI and its unresolved review comments. */
  feedback(number: number): Promise<Remark[]>;
}

export interface NewPullRequest {
  title: string;
  body: string;
  /** Plain branch names, also for a fork. */
  head: string;
  base: string;
  draft: boolean;
}

export interface PullRequest {
  /** Both are null when a command opened it and did not say. */
  number: number | null;
  url: string | null;
  state: 'open' | 'merged' | 'closed';
  /** Without the forge's mark of a draft. */
  title: string;
  body: string;
  base: string;
  /** Its last commit, where the forge tells. */
  headCommit: string | null;
}

export interface Opened extends PullRequest {
  /** Someone had opened it before, so its title and body may not be the ones asked for. */
  wasOpen?: true;
}

/** Outside text about a pull request. */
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
  /** Exists, and stays the same for one branch, so that what a command did is known after a crash. */
  folder: string;
  /** The descriptor of a lock that a command holds until it ends, even if the engine dies. Null where none runs. */
  lock: number | null;
  timeoutMs: number;
  abort: AbortSignal;
}

/** Where the pull request goes. Repositories are named `owner/name`. */
export interface Target {
  /** The forge's web address. Null for a remote that is a path, with no `forge_url`. */
  site: string | null;
  repository: string | null;
  /** Null when branches are pushed to the repository itself. */
  fork: string | null;
}
