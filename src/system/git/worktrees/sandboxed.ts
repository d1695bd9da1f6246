import { existsSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { orElse } from '../../../errors.ts';
import { readIfPresent, syncToDisk, writeAtomic } from '../../files.ts';
import { isWithin } from '../../paths.ts';
import { staysWithin } from '../../within.ts';
import { linkOf, workTreeOf } from './links.ts';

// git obeys the config of whatever repository it runs in, and sandboxed code can make one in its worktree. A mark in the
// worktree's git folder says so to whoever comes later, whatever the config is by then.

const MARK = 'klique/sandboxed';
const MAX_LINK_BYTES = 8192;
/**
 * `git add` and `git status` start another git in each inner repository that the index lists, and no flag stops `add`.
 * git starts it from GIT_EXEC_PATH, and with GIT_DIR=.git, so the mark holds a `git` that ends that one at once.
 */
const OUTER_ONLY = `#!/bin/sh
[ "$GIT_DIR" = .git ] && exit 0
export PATH="$KLIQUE_PATH" GIT_EXEC_PATH="$KLIQUE_GIT_EXEC_PATH"
exec git "$@"
`;

export function markSandboxed(worktree: string): void {
  const gitFolder = linkOf(worktree);
  if (!gitFolder || !existsSync(join(gitFolder, 'commondir'))) return;
  const program = join(gitFolder, MARK, 'git');
  if (readIfPresent(program) === OUTER_ONLY) return;
  mkdirSync(dirname(program), { recursive: true });
  writeAtomic(program, OUTER_ONLY, 0o700);
  syncToDisk(program);
}

/** The mark's folder, for a sandboxed worktree or one of its submodules. */
export function markOf(folder: string): string | null {
  const gitFolder = linkOf(folder)?.replace(/(\/worktrees\/[^/]+)\/modules\/.*/, '$1');
  return gitFolder && existsSync(join(gitFolder, MARK)) ? join(gitFolder, MARK) : null;
}

/** Whether an absolute path lies in a sandboxed worktree by its name, and leads out of it through a link. */
export function leavesSandbox(path: string): boolean {
  const names = path.split('/');
  const worktree = names.map((_, count) => names.slice(0, count).join('/') || '/').find(markOf);
  return worktree !== undefined && !staysWithin(worktree, path);
}

/**
 * Whether klique may run git in the repository at `path` of `outer`. In a sandboxed worktree, that is only a submodule
 * that klique filled, since the sandbox can change neither its git folder nor its `.git` file.
 */
export function isTrustedRepository(outer: string, path: string): boolean {
  const mark = markOf(outer);
  if (!mark) return existsSync(join(outer, path, '.git'));
  return orElse(() => {
    const folder = join(realpathSync.native(outer), path);
    const link = lstatSync(join(folder, '.git'));
    if (realpathSync.native(folder) !== folder || !link.isFile() || link.size > MAX_LINK_BYTES) return false;
    const [gitFolder, modules] = [linkOf(folder), realpathSync.native(join(mark, '../../modules'))];
    return gitFolder !== null && isWithin(realpathSync.native(gitFolder), modules) && workTreeOf(gitFolder) === folder;
  }, false);
}
