import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { homeOf } from '../../environment/environment.ts';
import { readPlain } from '../../files.ts';
import { entriesOf, statsOf } from '../../folders.ts';
import { expandHome } from '../../paths.ts';
import type { Git } from '../git.ts';
import { gitFolderOf } from '../trees/private-index.ts';
import { leavesSandbox } from '../worktrees/sandboxed.ts';

/** What decides how git commits and pushes: its config, its hooks and the files in `info/`. */

export interface Setting {
  /** With `config`, `place` is a config file and `name` a key in it. With `file`, `name` is empty. */
  kind: 'config' | 'file';
  place: string;
  name: string;
  hash: string;
  /** A key's values, with a NUL between them. Null for what may be a secret, or is too large to keep. */
  content: Buffer | null;
}

/** By where they were looked for. Only settings of one scope can be compared. */
type Scopes = Map<string, Setting[]>;

const MAX_FILE_BYTES = 2 ** 20;
const INFO_FILES = ['attributes', 'exclude', 'grafts'];
const HOOK_NAME = /^(?:pre|post|prepare|applypatch|commit|reference|push|fsmonitor)-[a-z-]+$/;
/** The hooks that pre-commit and lefthook install only run what these say. */
const HOOK_CONFIGS = ['.pre-commit-config.yaml', 'lefthook.yml', '.lefthook.yml', 'lefthook-local.yml'];

/** These have no bearing on a commit or a push, and editors and git itself write them all day. */
const HARMLESS_KEY =
  /^(?:(?:advice|alias|branch|color|column|diff|difftool|fetch|gui|help|init|lfs|log|maintenance|mergetool|pager|pull|rebase|rerere|safe|status|submodule)\.|core\.(?:editor|pager)$|merge\.(?:tool|guitool|conflictstyle|autostash|log|stat)$|remote\..*\.(?:fetch|gh-resolved|promisor|partialclonefilter)$)/;
const SECRET_KEY = /header|token|passw|secret|cookie|credential|\.\w*(?:pass|apikey)$/i;
const URL_LOGIN = /(?<=:\/\/)[^\s/]*@/g;

/** `common` is the repository's git folder, and `config` the checkout's. Each of `worktrees` adds what applies to it alone. */
export async function readSettings(
  checkout: Git,
  common: string,
  config: readonly Setting[],
  worktrees: readonly string[],
): Promise<Scopes> {
  const setting = config
    .findLast(({ name }) => name === 'core.hookspath')
    ?.content?.toString()
    .replace(/^.*\0/s, '');
  const hooksPath = setting && expandHome(setting, homeOf(checkout.env));
  const hookFolders = [join(common, 'hooks'), ...(hooksPath && isAbsolute(hooksPath) ? [hooksPath] : [])];
  const scopes: Scopes = new Map([
    // A file that was not included before is no change of its own: the line that includes it is.
    ...[...new Set([...globalConfigs(checkout), ...config.map(({ place }) => place)])].map(
      (file) => [file, config.filter(({ place }) => place === file)] as [string, Setting[]],
    ),
    ['info', readFiles(INFO_FILES.map((name) => join(common, 'info', name)))],
    ...hookFolders.map((folder) => [folder, readFiles(filesUnder(folder))] as const),
  ]);
  const hasHooks = hooksPath !== undefined || hookFolders.some((folder) => scopes.get(folder)?.length);
  for (const worktree of worktrees.filter((folder) => statsOf(join(folder, '.git'))?.isFile())) {
    const own = join(gitFolderOf(worktree), 'config.worktree');
    scopes.set(own, existsSync(own) ? await readConfig(checkout, own) : []);
    if (hasHooks) scopes.set(worktree, readFiles(HOOK_CONFIGS.map((name) => join(worktree, name))));
    if (hooksPath && !isAbsolute(hooksPath))
      scopes.set(`${worktree} ${hooksPath}`, readFiles(hooksIn(resolve(worktree, hooksPath))));
  }
  // What a link leads to is a scope of its own, so a new link does not make that file look new.
  for (const { place, hash, content } of [...scopes.values()].flat()) {
    const target = isLink(hash) && !leavesSandbox(place) && resolve(dirname(place), String(content));
    if (target) scopes.set(target, readFiles([target]));
  }
  return scopes;
}

/** One setting as it is now. */
export async function readSetting(checkout: Git, { kind, place, name }: Omit<Setting, 'hash' | 'content'>) {
  if (kind === 'file') return readFiles([place])[0];
  return existsSync(place) ? (await readConfig(checkout, place)).find((one) => one.name === name) : undefined;
}

export function globalConfigs({ env }: Git): string[] {
  const { HOME: home = '', XDG_CONFIG_HOME: folder = join(home, '.config') } = env;
  return [join(home, '.gitconfig'), join(folder, 'git', 'config')];
}

export async function readConfig(checkout: Git, file?: string): Promise<Setting[]> {
  const fields = await checkout.list(['config', ...(file ? ['--file', file] : []), '--list', '--show-origin', '-z']);
  const byKey = new Map<string, { place: string; key: string; values: string[] }>();
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const path = /^file:(.*)$/s.exec(fields[index] ?? '')?.[1];
    // A key with no value means true.
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(fields[index + 1] ?? '') ?? [];
    if (!path || HARMLESS_KEY.test(key)) continue;
    const entry = byKey.get(`${path} ${key}`) ?? { place: resolve(checkout.folder, path), key, values: [] };
    byKey.set(`${path} ${key}`, entry);
    entry.values.push(value);
  }
  return [...byKey.values()].map(({ place, key, values }) => {
    const text = values.join('\0');
    const name = key.replace(URL_LOGIN, '');
    const isSecret = SECRET_KEY.test(key) || name !== key || text.replace(URL_LOGIN, '') !== text;
    return {
      kind: 'config',
      place,
      name,
      hash: hashOf(`${key}\0${text}`),
      content: isSecret ? null : Buffer.from(text),
    };
  });
}

function readFiles(paths: readonly string[]): Setting[] {
  return paths.flatMap((place): Setting[] => {
    if (leavesSandbox(dirname(place))) return [];
    const target = statsOf(dirname(place))?.isDirectory() && linkTarget(place);
    if (target) return [{ kind: 'file', place, name: '', hash: `${hashOf(target)}l`, content: Buffer.from(target) }];
    const stats = statsOf(place);
    if (!stats?.isFile()) return [];
    const content = readPlain(place, MAX_FILE_BYTES);
    // git passes over a hook that is not executable, so the mode is a part of it.
    const hash = hashOf(content ?? `${stats.size} ${stats.mtimeMs}`) + (stats.mode & 0o100 ? 'x' : '');
    return [{ kind: 'file', place, name: '', hash, content }];
  });
}

function linkTarget(path: string): string | null {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : null;
}

export function isLink(hash: string): boolean {
  return hash.endsWith('l');
}

export function isExecutable(hash: string): boolean {
  return hash.endsWith('x');
}

function filesUnder(folder: string, depth = 1): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 && entry.name !== '.git' ? filesUnder(path, depth - 1) : [];
    return entry.name.endsWith('.sample') ? [] : path;
  });
}

/** A folder in the tree may hold other scripts too. husky's `_` holds stubs that run the hooks in the folder above. */
function hooksIn(folder: string): string[] {
  if (basename(folder) === '_') return [...filesUnder(folder, 0), ...hooksIn(dirname(folder))];
  return filesUnder(folder, 0).filter((path) => HOOK_NAME.test(basename(path)));
}

function hashOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 24);
}

/** Gives a key of one config file these values and no others. */
export async function replaceConfig(git: Git, file: string, key: string, values: readonly string[]): Promise<void> {
  await git.attempt(['config', '--file', file, '--unset-all', key]);
  for (const value of values) await git.run(['config', '--file', file, '--add', '--', key, value]);
}
