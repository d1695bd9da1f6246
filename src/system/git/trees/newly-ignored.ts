import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { changesBetween, isAbsent, RAW, readablePath } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { editTree, scratchFolderOf, withPrivateIndex } from './private-index.ts';

const RULES = /(?:^|\/)\.gitignore$/;

/**
 * Takes out of a replayed tree the new files that only its new base tells git to ignore, such as `node_modules`.
 * Had the work been done on that base, no snapshot would have had them.
 */
export async function withoutNewlyIgnored(git: Git, base: string, oldTree: string, tree: string) {
  const hasOtherRules = (await changesBetween(git, oldTree, tree)).some(({ path }) => RULES.test(path));
  if (!hasOtherRules) return { tree, ignored: [] };
  const [wereIgnored, areIgnored] = [await ignoredIn(git, oldTree), await ignoredIn(git, tree)];
  // A file that was ignored before too has been added by force, and so on purpose.
  const removals = (await changesBetween(git, base, tree))
    .filter(({ path, before }) => isAbsent(before) && areIgnored.has(path) && !wereIgnored.has(path))
    .map(({ path, before }) => ({ path, ...before }));
  return { tree: await editTree(git, tree, removals), ignored: removals.map(({ path }) => readablePath(path)) };
}

/** The files of a tree that its own rules ignore. git reads rules only from a folder, so they get one. */
function ignoredIn(git: Git, tree: string): Promise<Set<string>> {
  return withPrivateIndex(git, async (index) => {
    await index.run(['read-tree', tree]);
    const rules = (await index.list(['ls-files', '-z'], RAW)).filter((path) => RULES.test(path));
    const folder = mkdtempSync(join(scratchFolderOf(git.folder), 'rules-'));
    try {
      const [there, input] = [`--work-tree=${folder}`, rules.map((path) => `${path}\0`).join('')];
      await index.run([there, 'checkout-index', '-z', '--stdin'], { input, ...RAW });
      return new Set(await index.list([there, 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], RAW));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}
