export interface Places {
  worktree: string;
  /** Every checkout of the repository on this machine. */
  checkouts: readonly string[];
  repoName: string;
}

/** Turns paths under any checkout of the repository, the plan's author's included, into the worktree's. */
export function inWorktree(text: string, { worktree, checkouts, repoName }: Places): string {
  const known = [worktree, ...checkouts].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const authors = `/(?:Users|home)(?:/[\\w.@-]+){1,8}?/${escapeRegExp(repoName)}`;
  const pattern = new RegExp(`(?<![\\w./~-])(?:${[...known, authors].join('|')})(?![\\w-]|\\.\\w)`, 'g');
  return text.replace(pattern, () => worktree);
}

function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
