import type { Git } from '../../system/git/git.ts';
import { listTree, readBlob } from '../../system/git/trees/objects.ts';

/** The first folder that has a template wins. */
const FOLDERS = ['.forgejo/', '.gitea/', '.github/', '', 'docs/'];
const TEMPLATE = /^([^/]+\/)??pull_request_template(\.md|\.markdown|\.txt|\/[^/]*\.md|)$/i;

/** The pull request template that a commit holds. */
export async function templateAt(git: Git, commit: string): Promise<string | null> {
  const entries = (await listTree(git, commit)).flatMap(({ mode, object: blob, path }) => {
    const [found, folder = '', ending = ''] = TEMPLATE.exec(path) ?? [];
    // Only plain files count: a link could make klique publish a file from outside the repository.
    return found && mode.startsWith('100') ? [{ blob, folder, isInFolder: ending.startsWith('/') }] : [];
  });
  const found = FOLDERS.flatMap((wanted) => entries.filter(({ folder }) => folder === wanted));
  const inFolders = found.filter(({ isInFolder }) => isInFolder);
  // A folder of several is a choice for the person.
  for (const { blob } of [
    ...found.filter(({ isInFolder }) => !isInFolder),
    ...(inFolders.length > 1 ? [] : inFolders),
  ]) {
    const text = await readBlob(git, blob);
    if (text?.trim()) return text;
  }
  return null;
}
