import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { orElse } from '../../errors.ts';
import { checkoutsBeside } from '../environment/checkouts.ts';
import { isPythonEnvironment } from '../environment/editable-installs.ts';
import { type Environment, findProgram } from '../environment/environment.ts';
import { statsOf } from '../folders.ts';
import { entryInto, isWithin } from '../paths.ts';
import type { Command, Needs } from './sandbox.ts';

const MAX_SCRIPT_BYTES = 2 ** 20;
/** The rest of a word in a script. */
const WORD = /^[^\s'"`;&|)]*/;

/** The command's program, and those of its other words that name a file, such as a script. */
export function programsOf({ argv }: Command, env: Environment, { programs = [] }: Needs): string[] {
  const found = [argv, programs].map(([program = '']) => findProgram(program, env, '/') ?? '');
  return [...found, ...programs].filter((path) => isAbsolute(path) && statsOf(path)?.isFile());
}

/** The checkout's programs that a script names by their paths. pre-commit and lefthook write such a path into a hook. */
export function programsNamedIn(script: string, repo: string): string[] {
  const text = orElse(() => (statSync(script).size > MAX_SCRIPT_BYTES ? '' : readFileSync(script, 'utf8')), '');
  const checkouts = checkoutsBeside(repo);
  // A checkout's own path may have a space in it.
  const paths = [...text.matchAll(/(?<![\w./-])\//g)].map(({ index }) => {
    const start = checkouts.find((folder) => text.startsWith(folder, index)) ?? '';
    return start + (WORD.exec(text.slice(index + start.length))?.[0] ?? '');
  });
  return [...new Set(paths)].filter((path) => entryInto(checkouts, path) && findProgram(path, {}, '/'));
}

/** What has to show for these programs, or folders of programs, to work even from a hidden folder. */
export function installations(paths: readonly string[], worktree: string): string[] {
  // What lies in the worktree shows already, and may be a link that an agent made.
  const outside = paths.filter((path) => !isWithin(path, worktree) && existsSync(path));
  return [...outside, ...outside.map((path) => realpathSync.native(path))].map(installationOf);
}

/** A program needs the packages or the libraries that were installed with it. */
function installationOf(path: string): string {
  const packages = /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
  const prefix = dirname(path);
  const isPrefix = basename(path) === 'bin' && existsSync(join(prefix, 'lib')) && !existsSync(join(prefix, '.git'));
  const isInVirtualenv = basename(prefix) === 'bin' && isPythonEnvironment(dirname(prefix));
  return packages ?? (isPrefix ? prefix : isInVirtualenv ? dirname(prefix) : path);
}
