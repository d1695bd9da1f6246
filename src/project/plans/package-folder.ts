import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import type { Plan, Task } from '../../plan/model.ts';
import { foldersUpFrom, isWithin } from '../../system/paths.ts';
import { oneOffName, planName } from './name.ts';
import { ownerByPlace } from './places.ts';

const MAX_PATHS = 500;
const MANIFESTS = [
  ...['package.json', 'deno.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml', 'Gemfile', 'composer.json'],
  ...['pom.xml', 'build.gradle', 'build.gradle.kts', 'mix.exs', 'Package.swift', 'Makefile', 'justfile'],
];
/** The file that a program looks for in the folder where it runs. */
const READ_BY = new Map([
  ['make', 'Makefile'],
  ['just', 'justfile'],
  ['go', 'go.mod'],
  ['cargo', 'Cargo.toml'],
  ['mvn', 'pom.xml'],
  ...['npm', 'pnpm', 'yarn'].map((program) => [program, 'package.json'] as const),
]);
/** Any package may be about to get one of these folders, so it means nothing if only the root has one so far. */
const USUAL_FOLDER = /^(?:src|lib|app|tests?|docs?|scripts)$/;

/** The subfolder that a plan belongs to, relative to the checkout. It is '' for the root, and for a plan outside. */
export function packageOf(path: string, repo: string): string {
  const name = planName(path, repo);
  if (isAbsolute(name) || oneOffName(path)) return '';
  const hasManifest = (folder: string) => MANIFESTS.some((file) => existsSync(join(repo, folder, file)));
  return ownerByPlace(name) ?? foldersUpFrom(dirname(name).replace(/^\.$/, '')).find(hasManifest) ?? '';
}

/**
 * The folder that a plan's paths and commands are relative to: its package, or the root. The paths that it names decide.
 * In a tie, the package wins if klique was started inside it.
 */
export function folderOfPlan({ path, plan }: { path: string; plan: Plan }, repo: string, startedIn: string): string {
  const folder = packageOf(path, repo);
  if (folder === '') return '';
  const named = [...new Set(plan.tasks.flatMap(pathsOf).map(normalize))]
    .filter((one) => !isAbsolute(one))
    .slice(0, MAX_PATHS);
  const inRoot = (one: string) => existsSync(join(repo, one));
  const inPackage = (one: string) => inRoot(join(folder, one));
  // A package may hold a folder of its own name, as billing/billing, and a new folder may be meant for that.
  const fromRoot = named.filter((one) => {
    const parent = dirname(one) === '.' ? one : dirname(one);
    return isWithin(one, folder) && !inPackage(parent) && (inRoot(parent) || !inPackage(folder));
  });
  const own = named.filter((one) => inPackage(one) && !inRoot(one) && !MANIFESTS.includes(one));
  if (fromRoot.some(inRoot) || fromRoot.length >= Math.max(1, own.length)) return '';
  let votes = isWithin(startedIn, folder) ? 1 : 0;
  for (const one of named) {
    const [top = '', ...rest] = one.split('/');
    if (top === '..') votes++;
    else if (inPackage(one) !== inRoot(one)) votes += inPackage(one) ? 1 : -1;
    else if (rest.length > 0 && !USUAL_FOLDER.test(top) && inRoot(top) && !inPackage(top)) votes--;
  }
  return votes > 0 ? folder : '';
}

function pathsOf({ files, checks, text }: Task): string[] {
  const ofChecks = checks
    .flatMap((command) => command.split(/[\s='"]+/))
    .flatMap((word, index, words) => READ_BY.get(word) ?? (isPath(word, words[index - 1]) ? word : []));
  // A checklist names its files in its items. A file that is still to be made tells nothing unless it has a folder.
  const listed = files.filter(({ action, path }) => action !== 'create' || path.includes('/')).map(({ path }) => path);
  const inText = files.length > 0 ? [] : text.split(/[^\w./@-]+/).filter((word) => /\w\/.*\w\.\w+\.?$/.test(word));
  return [...ofChecks, ...listed, ...inText.map((word) => word.replace(/\.$/, ''))];
}

function isPath(word: string, before = ''): boolean {
  return /\w\/|\w\.\w/.test(word) || /^(?:cd|-C|-w|--(?:prefix|workspace|dir|directory|cwd))$/.test(before);
}
