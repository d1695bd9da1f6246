export interface PullRequest {
  /** The number and the URL are null when `pr_command` opened the pull request and printed neither. */
  number: number | null;
  url: string | null;
  state: 'open' | 'merged' | 'closed';
  /** The title, without the forge's mark of a draft. */
  title: string;
  body: string;
  base: string;
  /** The branch's last commit, if the forge gives it. */
  headCommit: string | null;
}
