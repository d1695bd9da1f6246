import type { Git } from '../../system/git/git.ts';

/** In the order of looking. */
const FOLDERS = ['.forgejo/', '.gitea/', '.github/', '', 'docs/'];
// Plain files only: a link could make klique publish a file from outside the repository.
const TEMPLATE = /^100\d+ blob (\w+)\t([^/]+\/)??pull_request_template(\.md|\.markdown|\.txt|\/[^/]*\.md|)$/i;

/** The pull request template that a commit holds. */
export async function templateAt(git: Git, commit: string): Promise<string | null> {
  const entries = (await git.list(['ls-tree', '-r', '-z', '--full-tree', commit])).flatMap((entry) => {
    const [, blob, folder = '', ending = ''] = TEMPLATE.exec(entry) ?? [];
    return blob ? [{ blob, folder, isInFolder: ending.startsWith('/') }] : [];
  });
  const found = FOLDERS.flatMap((wanted) => entries.filter(({ folder }) => folder === wanted));
  const inFolders = found.filter(({ isInFolder }) => isInFolder);
  // A folder of several is a choice for the person.
  for (const { blob } of [
    ...found.filter(({ isInFolder }) => !isInFolder),
    ...(inFolders.length > 1 ? [] : inFolders),
  ]) {
    const text = await git.run(['cat-file', 'blob', blob]);
    if (text.trim()) return text;
  }
  return null;
}
