import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { escapeRegExp } from '../../text/regexp.ts';
import { statsOf } from '../folders.ts';
import { type Entry, entryInto, isWithin } from '../paths.ts';
import { checkoutsBeside } from './checkouts.ts';
import { editableSources, isPythonEnvironment } from './editable-installs.ts';
import { type Environment, findProgram } from './environment.ts';

/** These are about the person and their tools' settings, not about the project. */
const PERSONAL =
  /^(?:_|HOME|SHELL|TMPDIR|GNUPGHOME|CODEX_HOME|(?:KLIQUE|XDG|GIT|GH|SSH|DIRENV|CLAUDE|GEMINI|OPENCODE|PI_CODING)_\w+)$/;
/** These run the program that a later word names. */
const WRAPPER = /^(?:env|nice|ionice|nohup|time|timeout|stdbuf|setsid|taskset|caffeinate|arch)$/;
/** A path starts a value, a word or an item of a list, or follows a flag such as -I. "//" starts a host's name. */
const PATH_START = String.raw`(?<=^|[\s:;,='"]|(?:^|\s)-[A-Za-z]{1,12}|:\/{2,3})`;
const PATH_REST = String.raw`[^\s:;,'"?]*`;

/** Its `folder` is the checkout, or another working tree of the repository. */
export interface Lead extends Entry {
  variable: string;
  /** The checkout's copy goes on serving where the worktree has none. */
  isFallback: boolean;
}

/**
 * The environment for a process in a worktree: each path that leads into the checkout is pointed at the same place in
 * the worktree. Otherwise a check could pass on the checkout's code, and set-up could change the checkout.
 */
export function worktreeEnvironment(env: Environment, checkout: string, worktree: string): Environment {
  const moved = replaceLeads(env, checkout, worktree, ({ variable, place, isFallback }, path) => {
    const there = join(worktree, place);
    if (!isFallback || existsSync(there)) return there;
    // The process itself may yet make the folder.
    return variable === 'PATH' ? there + delimiter + path : path;
  });
  // PYTHONPATH is searched before whatever is installed.
  const sources = editableSources(env, checkout).map((place) => join(worktree, place));
  if (sources.length === 0) return moved;
  const known = moved.PYTHONPATH ? moved.PYTHONPATH.split(delimiter) : [];
  return { ...moved, PYTHONPATH: [...new Set([...known, ...sources])].join(delimiter) };
}

/** The paths that `worktreeEnvironment` acts on. */
export function leadsInto(env: Environment, checkout: string): Lead[] {
  const leads: Lead[] = [];
  replaceLeads(env, checkout, null, (lead, path) => {
    leads.push(lead);
    return path;
  });
  return leads;
}

/** An agent's program that is installed in the checkout is named by its path, since PATH no longer leads there. */
export function withOwnProgram(argv: readonly string[], env: Environment, checkout: string): string[] {
  const words = [...argv];
  for (const [index, word] of argv.entries()) {
    if (word.startsWith('PATH=')) break;
    const path = findProgram(word, env, checkout);
    // After a wrapper, a word that names no program is one of its settings.
    if (!path && index > 0) continue;
    if (path && !word.includes('/') && entryInto(checkoutsBeside(checkout), path)) words[index] = path;
    if (!WRAPPER.test(basename(word))) break;
  }
  return words;
}

function replaceLeads(
  env: Environment,
  checkout: string,
  worktree: string | null,
  replace: (lead: Lead, path: string) => string,
): Environment {
  const checkouts = [...checkoutsBeside(checkout), ...(worktree ? [worktree] : [])].sort((a, b) => b.length - a.length);
  // A checkout may hold the home folder or klique's own, and what is in those is not the project's.
  const homes = [env.HOME, env.KLIQUE_HOME].flatMap(
    (home) => (home?.startsWith('/') && entryInto(checkouts, home)) || [],
  );
  const isSpared = ({ folder, place }: Entry) =>
    folder === worktree ||
    isWithin(place, '.git') ||
    homes.some((home) => home.folder === folder && isWithin(place, home.place));
  const literal = checkouts.map(escapeRegExp).join('|');
  const paths = new RegExp(`${PATH_START}(?:${literal}|\\/(?!\\/))${PATH_REST}`, 'g');
  const replaceIn = (variable: string, value: string) => {
    const one = (path: string) => {
      const entry = entryInto(checkouts, path);
      if (!entry || isSpared(entry)) return path;
      const replaced = replace(
        { ...entry, variable, isFallback: isTool(variable, join(entry.folder, entry.place)) },
        path,
      );
      return path.endsWith('/') && !replaced.endsWith('/') ? `${replaced}/` : replaced;
    };
    // Only the disk can tell a path with a space from two words.
    const isOnePath = (item: string) => /^\/[^/].*\s/.test(item) && existsSync(item);
    const items = value.split(delimiter);
    return items.some(isOnePath)
      ? items.map((item) => (isOnePath(item) ? one(item) : item.replace(paths, one))).join(delimiter)
      : value.replace(paths, one);
  };
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, PERSONAL.test(name) ? value : replaceIn(name, value)]),
  );
}

/** A folder of programs, or one program. Those of a Python environment import the checkout's code, so they are none. */
function isTool(variable: string, path: string): boolean {
  if (variable === 'PATH') return Boolean(statsOf(path)?.isDirectory()) && !isPythonEnvironment(dirname(path));
  return findProgram(path, {}, '/') !== null && !isPythonEnvironment(dirname(dirname(path)));
}
