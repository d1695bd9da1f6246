import type { Git } from '../git.ts';

export interface Tip {
  commit: string;
  tree: string;
  parents: string;
  message: string;
}

export async function readTip(git: Git, branch: string): Promise<Tip | null> {
  const format = '--format=%H%x00%T%x00%P%x00%B';
  const found = await git.ask(['log', '-1', '--no-show-signature', format, `refs/heads/${branch}`, '--']);
  const [commit, tree = '', parents = '', message = ''] = found?.split('\0') ?? [];
  return commit ? { commit, tree, parents, message } : null;
}
