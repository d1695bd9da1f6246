import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { orElse } from '../../errors.ts';
import { readIfPresent } from '../files.ts';
import { entriesOf, foldersIn } from '../folders.ts';
import { entryInto } from '../paths.ts';
import { checkoutsBeside } from './checkouts.ts';
import type { Environment } from './environment.ts';

// `pip install -e` and `npm link` make a place outside the checkout run the checkout's code.

export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)));
}

/** The checkout's folders from which the shell's Python imports an editable install, relative to the checkout. */
export function editableSources(env: Environment, checkout: string): string[] {
  const candidates = [env.VIRTUAL_ENV, env.CONDA_PREFIX, ...foldersOf(env.PATH).map(dirname)];
  const prefixes = [...new Set(candidates)].flatMap((prefix) => (prefix && isPythonEnvironment(prefix) ? prefix : []));
  // The person's own site-packages count only while no environment is active.
  const searched = prefixes.length === 0 && env.HOME ? [join(env.HOME, '.local')] : prefixes;
  const checkouts = checkoutsBeside(checkout);
  return [...new Set(searched.flatMap(editablesOf).flatMap((path) => entryInto(checkouts, path)?.place ?? []))];
}

/** The programs on PATH and the packages on NODE_PATH that are links into the checkout. No variable can move those. */
export function linksInto(env: Environment, checkout: string): string[] {
  const checkouts = checkoutsBeside(checkout);
  return [...new Set([...foldersOf(env.PATH), ...foldersOf(env.NODE_PATH)])]
    .filter((folder) => !entryInto(checkouts, folder))
    .flatMap(linksIn)
    .filter((link) => entryInto(checkouts, link));
}

/** The places that a Python environment or a node_modules folder loads code from, and holds no copy of. */
export function installedSources(folder: string): string[] {
  if (isPythonEnvironment(folder)) return editablesOf(folder);
  if (basename(folder) !== 'node_modules') return [];
  return linksIn(folder).flatMap((link) => (existsSync(link) ? realpathSync(link) : []));
}

function editablesOf(prefix: string): string[] {
  return foldersIn(join(prefix, 'lib'))
    .filter((folder) => basename(folder).startsWith('python'))
    .flatMap((folder) => importedBy(join(folder, 'site-packages')))
    .filter((path) => !path.includes('/site-packages/'));
}

/** The links in a folder, also those under npm's scopes, such as @acme. */
function linksIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return path;
    return entry.name.startsWith('@') ? linksIn(path) : [];
  });
}

function foldersOf(list = ''): string[] {
  return list.split(delimiter).filter((folder) => folder.startsWith('/'));
}

/** A .pth file lists folders to import from. For a flat layout, setuptools writes a module that maps each package. */
function importedBy(sitePackages: string): string[] {
  return entriesOf(sitePackages).flatMap(({ name }) => {
    if (name.endsWith('.pth')) return textOf(join(sitePackages, name)).match(/^\/.*\S/gm) ?? [];
    if (!/^__editable__.*_finder\.py$/.test(name)) return [];
    const mapping = /^MAPPING\b.*/m.exec(textOf(join(sitePackages, name)))?.[0] ?? '';
    return [...mapping.matchAll(/: '(\/[^']*)'/g)].map(([, path = '']) => dirname(path));
  });
}

function textOf(path: string): string {
  // Python cannot read it either.
  return orElse(() => readIfPresent(path), null) ?? '';
}
