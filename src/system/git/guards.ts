import { closeSync, constants, lstatSync, openSync, rmSync } from 'node:fs';
import { delimiter, isAbsolute, relative } from 'node:path';
import { orElse } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { folderSize } from '../folder-size.ts';
import { isWithin } from '../paths.ts';
import { atEntry } from '../within.ts';
import { markOf } from './worktrees/sandboxed.ts';

// klique's git runs outside the sandbox. These keep the files of a sandboxed worktree from steering it.

const NO_RECURSION = ['submodule.recurse=false', 'fetch.recurseSubmodules=no', 'push.recurseSubmodules=no'];
/** These need the programs of git's own GIT_EXEC_PATH, and the settings above are enough for them. */
const NEEDS_HELPERS = /^(?:fetch|push|ls-remote|submodule)$/;
const SEARCH_PATH = /^(?:PATH|PYTHONPATH|NODE_PATH|(?:LD|DYLD)_\w*PATH)$/;
const READ_BY_GIT = /(?:^|\/)\.(?:git(?:ignore|attributes|modules)|mailmap|lfsconfig)$/;
const PATIENCE_MS = 3000;

interface Guards {
  flags: string[];
  variables: Environment;
}

/** What a git command in this folder gets beyond its own. Null unless the folder is a sandboxed worktree. */
export function guardsFor(folder: string, env: Environment, args: readonly string[]): Guards | null {
  const mark = markOf(folder);
  if (!mark) return null;
  // git changes to the worktree, so an empty or relative entry would find programs and libraries there.
  const isOutside = (entry: string) => isAbsolute(entry) && !isWithin(entry, folder);
  const variables: Environment = {};
  for (const [name, value] of Object.entries(env))
    if (SEARCH_PATH.test(name)) variables[name] = value.split(delimiter).filter(isOutside).join(delimiter);
  variables.PATH ||= '/usr/bin:/bin';
  const verb = args.find((arg) => /^[a-z][a-z-]*$/.test(arg)) ?? '';
  const outerOnly = {
    GIT_EXEC_PATH: mark,
    KLIQUE_PATH: variables.PATH,
    KLIQUE_GIT_EXEC_PATH: env.GIT_EXEC_PATH ?? '',
  };
  return {
    flags: NO_RECURSION.flatMap((setting) => ['-c', setting]),
    variables: { ...variables, ...(!NEEDS_HELPERS.test(verb) && outerOnly) },
  };
}

/** git waits for ever on a FIFO with a name such as .gitignore. One holds no data, so it goes once a command is slow. */
export async function freeingFromFifos<T>(folder: string, command: Promise<T>): Promise<T> {
  const sweep = (path: string) => {
    const name = relative(folder, path);
    if (READ_BY_GIT.test(name)) orElse(() => atEntry(folder, name, removeFifo), null);
  };
  let timer: NodeJS.Timeout | undefined;
  let hasEnded = false;
  const wait = (ms: number) => {
    if (!hasEnded)
      timer = setTimeout(
        () =>
          folderSize(folder, sweep)
            .catch(() => {})
            .then(() => wait(2 * ms)),
        ms,
      );
  };
  wait(PATIENCE_MS);
  try {
    return await command;
  } finally {
    hasEnded = true;
    clearTimeout(timer);
  }
}

function removeFifo(path: string): void {
  if (!lstatSync(path).isFIFO()) return;
  // A writer that comes and goes gives whoever waits an empty file.
  const writer = openSync(path, constants.O_RDWR | constants.O_NOFOLLOW);
  rmSync(path);
  closeSync(writer);
}
