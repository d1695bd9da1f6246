import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { type Environment, findProgram } from '../environment/environment.ts';
import { statsOf } from '../folders.ts';
import { isWithin } from '../paths.ts';
import type { Command, Needs } from './sandbox.ts';

/** The command's program, and those of its other words that name a file, such as a script. */
export function programsOf({ argv }: Command, env: Environment, { programs = [] }: Needs): string[] {
  const found = [argv, programs].map(([program = '']) => findProgram(program, env, '/') ?? '');
  return [...found, ...programs].filter((path) => isAbsolute(path) && statsOf(path)?.isFile());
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
  return packages ?? (isPrefix ? prefix : path);
}
