import { copyFileSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../../text/shell-quote.ts';
import { findProgram } from '../../environment/environment.ts';
import { entriesOf } from '../../folders.ts';
import type { Git } from '../git.ts';
import { gitFolderOf } from '../trees/private-index.ts';
import { requireRepository } from './links.ts';

/** Of the worktree's own git folder, these are copied, made anew or of no use. The rest is linked. */
const NOT_LINKED = /^(?:[A-Z_]+|index|commondir|gitdir|logs|refs|reftable|info|klique|config.*|.*\.lock)$/;

/**
 * Makes a git folder that looks like a worktree's own, with its refs, index and config. A hook can stage and stash in it,
 * and nothing of that reaches the repository. Its `bin` has a `git` that finds it even when GIT_DIR has been unset, as
 * lint-staged does.
 */
export async function makeStandIn(git: Git, folder: string): Promise<void> {
  const [own, common] = [gitFolderOf(git.folder), requireRepository(git.folder)];
  const [head, branch, refs] = await Promise.all([
    git.idOf('HEAD'),
    git.ask(['symbolic-ref', 'HEAD']),
    git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
  ]);
  rmSync(folder, { recursive: true, force: true });
  for (const name of ['objects/info', 'refs', 'info', 'bin']) mkdirSync(join(folder, name), { recursive: true });
  const write = (name: string, lines: string[]) =>
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`, { mode: name.startsWith('bin') ? 0o700 : 0o600 });
  write('HEAD', [branch ? `ref: ${branch}` : head]);
  if (refs) write('packed-refs', [refs]);
  write('objects/info/alternates', [join(common, 'objects')]);
  write('config', [
    ...(head.length > 40 ? ['[core]', 'repositoryformatversion = 1', '[extensions]', 'objectformat = sha256'] : []),
    ...[
      '[include]',
      `path = ${JSON.stringify(join(common, 'config'))}`,
      `path = ${JSON.stringify(join(own, 'config.worktree'))}`,
    ],
    ...['[core]', 'bare = false', `worktree = ${JSON.stringify(git.folder)}`],
  ]);
  write('bin/git', [
    '#!/bin/sh',
    `git=${shellQuote(findProgram('git', git.env, '/') ?? '/usr/bin/git')}`,
    '[ -x "$git" ] || git=/usr/bin/git',
    'case " $* " in *" init "* | *" clone "* | *" -C "*) exec "$git" "$@" ;; esac',
    `[ "$("$git" rev-parse --absolute-git-dir 2>/dev/null)" != ${shellQuote(own)} ] || export GIT_DIR=${shellQuote(folder)}`,
    'exec "$git" "$@"',
  ]);
  copyFileSync(join(own, 'index'), join(folder, 'index'));
  const linked = [
    ...entriesOf(own).flatMap(({ name }) => (NOT_LINKED.test(name) ? [] : { root: own, name })),
    ...[own, common].flatMap((root) =>
      entriesOf(join(root, 'info')).map(({ name }) => ({ root, name: `info/${name}` })),
    ),
    ...['shallow', 'hooks'].map((name) => ({ root: common, name })),
  ];
  for (const { root, name } of linked)
    if (existsSync(join(root, name)) && !existsSync(join(folder, name)))
      symlinkSync(join(root, name), join(folder, name));
}
