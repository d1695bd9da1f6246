import { findTemplate } from '../forges/template.ts';
import type { Git } from '../git/git.ts';

// Plain files only: a link could make klique publish a file from outside the repository.
const CANDIDATE = /^100\d+ blob (\w+)\t((?:[^/]+\/)?pull_request_template[^/]*(?:\/[^/]+)?)$/i;

/** The pull request template that a commit holds. */
export async function templateAt(git: Git, commit: string): Promise<string | null> {
  const files = new Map<string, string>();
  for (const entry of await git.list(['ls-tree', '-r', '-z', '--full-tree', commit])) {
    const [, blob, path] = CANDIDATE.exec(entry) ?? [];
    if (blob && path) files.set(path, await git.run(['cat-file', 'blob', blob]));
  }
  const namesIn = (folder: string) => {
    const prefix = folder && `${folder}/`;
    const inside = [...files.keys()].filter((path) => path.startsWith(prefix));
    return [...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/, '')))];
  };
  return findTemplate((path) => files.get(path) ?? null, namesIn);
}
