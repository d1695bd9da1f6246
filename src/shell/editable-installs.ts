import { existsSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Environment } from './environment.ts';
import { entriesOf, foldersIn } from './folders.ts';
import { placeIn } from './places.ts';

/** `pip install -e` and `npm link` make a place outside the checkout run the checkout's code. */

export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)));
}

/** The checkout's folders from which the shell's Python imports an editable install, relative to the checkout. */
export function editableSources(env: Environment, checkout: string): string[] {
  const candidates = [env.VIRTUAL_ENV, env.CONDA_PREFIX, ...foldersOf(env.PATH).map(dirname)];
  const prefixes = [...new Set(candidates)].flatMap((prefix) => (prefix && isPythonEnvironment(prefix) ? prefix : []));
  // The person's own site-packages count only while no environment is active.
  const searched = prefixes.length === 0 && env.HOME ? [join(env.HOME, '.local')] : prefixes;
  const places = searched
    .flatMap((prefix) => foldersIn(join(prefix, 'lib')).filter((folder) => basename(folder).startsWith('python')))
    .flatMap((folder) => importedBy(join(folder, 'site-packages')))
    .filter((path) => !path.includes('/site-packages/'))
    .flatMap((path) => placeIn(checkout, path) ?? []);
  return [...new Set(places)];
}

/** The programs on PATH and the packages on NODE_PATH that are links into the checkout. No variable can move those. */
export function linksInto(env: Environment, checkout: string): string[] {
  const folders = [...new Set([...foldersOf(env.PATH), ...foldersOf(env.NODE_PATH)])];
  const scopes = folders.flatMap(foldersIn).filter((folder) => basename(folder).startsWith('@'));
  return [...folders, ...scopes]
    .filter((folder) => placeIn(checkout, folder) === null)
    .flatMap((folder) => entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : [])))
    .filter((link) => placeIn(checkout, link) !== null);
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
  try {
    return readFileSync(path, 'utf8');
  } catch {
    // Python cannot read it either.
    return '';
  }
}
