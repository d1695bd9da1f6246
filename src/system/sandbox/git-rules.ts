import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { readIfPresent } from '../files.ts';
import { foldersIn } from '../folders.ts';
import { commonFolderOf, linkOf } from '../git/worktrees/links.ts';
import { isWithin } from '../paths.ts';
import { each, listed, placesOf, withoutTokens } from './path-rules.ts';
import { withIncludes } from './redact.ts';
import type { Rule } from './sandbox.ts';

/** git can read the repository, but for its hooks, its other worktrees, and the tokens in its config. */
export function gitRules(repo: string, worktree: string, home: string, env: Environment): Rule[] {
  const [own, common] = [linkOf(worktree), commonFolderOf(repo)];
  const folders = [common, own].flatMap((folder) => folder ?? []);
  const configs = [
    ...[join(home, '.gitconfig'), ...placesOf('.config/git/config', home, env), ...listed(env.GIT_CONFIG_GLOBAL)],
    ...[...folders, ...folders.flatMap(submoduleFolders)].flatMap((folder) => [
      join(folder, 'config'),
      join(folder, 'config.worktree'),
    ]),
  ];
  return [
    ...each('read', folders),
    ...each('hide', common ? [join(common, 'hooks'), join(common, 'worktrees')] : []),
    ...withoutTokens(withIncludes(configs, home)).map((rule) => ({ ...rule, isRewritten: true })),
  ];
}

/**
 * git outside the sandbox obeys the config that a `.git` file leads to. So each is read-only, and each folder above a
 * submodule's has a rule, which keeps it from being renamed.
 */
export function worktreeRules(worktree: string, isReadOnly: boolean): Rule[] {
  const [own, root] = [linkOf(worktree), realpathSync.native(worktree)];
  if (isReadOnly || !own) return each(isReadOnly ? 'read' : 'write', [worktree]);
  const submodules = submoduleFolders(own).flatMap((folder) => workTreeOf(folder) ?? []);
  const present = submodules.filter(
    (path) =>
      isWithin(path, root) && orElse(() => realpathSync.native(join(path, '.git')) === join(path, '.git'), false),
  );
  const above = (path: string): string[] => (path === root ? [] : [path, ...above(dirname(path))]);
  return [
    ...each('write', [worktree]),
    ...present.flatMap(above).map((path): Rule => ({ path, access: 'write', isPinned: true })),
    ...each(
      'read',
      [root, ...present].map((path) => join(path, '.git')),
    ),
  ];
}

function submoduleFolders(gitFolder: string): string[] {
  const within = (folder: string): string[] =>
    existsSync(join(folder, 'HEAD')) ? [folder, ...submoduleFolders(folder)] : foldersIn(folder).flatMap(within);
  return foldersIn(join(gitFolder, 'modules')).flatMap(within);
}

function workTreeOf(gitFolder: string): string | null {
  const path = /^\s*worktree = "?(.+?)"?$/m.exec(readIfPresent(join(gitFolder, 'config')) ?? '')?.[1];
  return path ? resolve(realpathSync.native(gitFolder), path) : null;
}
