import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import { checkoutsBeside } from '../environment/checkouts.ts';
import type { Environment } from '../environment/environment.ts';
import { readIfPresent } from '../files.ts';
import { foldersIn, statsOf } from '../folders.ts';
import { commonFolderOf, linkOf, workTreeOf } from '../git/worktrees/links.ts';
import { entryInto, isWithin } from '../paths.ts';
import { each, listed, placesOf, withoutTokens } from './path-rules.ts';
import { credentialStores, withIncludes } from './redact.ts';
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
  const all = withIncludes(configs, home);
  const checkouts = checkoutsBeside(repo);
  // git passes over an included file that is missing, and would go by other settings than outside.
  const included = all.filter(
    (path) => !configs.includes(path) && entryInto(checkouts, path) && statsOf(path)?.isFile(),
  );
  const secret = [...withoutTokens(all), ...each('hide', credentialStores(all, home))];
  return [
    ...each('read', [...folders, ...included, ...(common ? borrowedBy(join(common, 'objects')) : [])]),
    ...each('hide', common ? [join(common, 'hooks'), join(common, 'worktrees')] : []),
    ...secret.map((rule) => ({ ...rule, isRewritten: true })),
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

/** A clone that was made with --shared or --reference keeps its objects in another repository. */
function borrowedBy(objects: string): string[] {
  const all = new Set([objects]);
  for (const folder of all) {
    const lines = orElse(() => readIfPresent(join(folder, 'info/alternates')), null)?.split('\n') ?? [];
    for (const line of lines.filter((one) => /^[^#]/.test(one))) all.add(resolve(folder, line));
  }
  return [...all].slice(1);
}

function submoduleFolders(gitFolder: string): string[] {
  const within = (folder: string): string[] =>
    existsSync(join(folder, 'HEAD')) ? [folder, ...submoduleFolders(folder)] : foldersIn(folder).flatMap(within);
  return foldersIn(join(gitFolder, 'modules')).flatMap(within);
}

/** Shell commands to run inside first. Even `git status` has Git LFS store a changed file, so it gets a temporary store. */
export function gitSetUp(repo: string): string {
  const common = commonFolderOf(repo);
  if (!common || !existsSync(join(common, 'lfs'))) return '';
  // biome-ignore lint/suspicious/noTemplateCurlyInString: these are the shell's variables.
  return 'export "GIT_CONFIG_KEY_${GIT_CONFIG_COUNT:=0}=lfs.storage" "GIT_CONFIG_VALUE_$GIT_CONFIG_COUNT=${TMPDIR:-/tmp}/lfs" GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1)); ';
}
