import { join } from 'node:path';
import { stampOf } from '../../files.ts';
import { foldersIn } from '../../folders.ts';

const OF_REFS = ['packed-refs', 'reftable', 'refs', 'logs/refs/stash', 'HEAD'];

/**
 * Changes when git changes a branch, a tag, the stash or a worktree's HEAD in the repository whose git folder is `common`.
 * git replaces a ref's file, which shows in its folder. One that is overwritten by hand does not show.
 */
export function stampOfRefs(common: string): string {
  const within = (folder: string): string[] => [folder, ...foldersIn(folder).flatMap(within)];
  const paths = [
    ...OF_REFS.map((name) => join(common, name)),
    ...['heads', 'tags'].flatMap((name) => within(join(common, 'refs', name))),
    ...foldersIn(join(common, 'worktrees')).flatMap((own) => [join(own, 'HEAD'), join(own, 'reftable')]),
  ];
  return paths.map(stampOf).join();
}
