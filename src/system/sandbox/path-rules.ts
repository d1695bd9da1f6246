import { existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { expandHome, isWithin } from '../paths.ts';
import * as places from './places.ts';
import { redacted } from './redact.ts';
import type { Rule } from './sandbox.ts';

const MAX_LINKS = 40;

/** A rule holds where its path really is. One that is reached through a link keeps that way too. */
export function each(access: Rule['access'], paths: readonly string[]): Rule[] {
  return paths.flatMap((path): Rule[] => {
    const real = existsSync(path) && orElse(() => realpathSync.native(path), null);
    // A variable that names a file of settings is often set to /dev/null.
    if (!real || real === '/' || real === '/dev/null') return [];
    const name = real !== resolve(path) && join(realpathSync.native(dirname(path)), basename(path));
    const isLinked = name && name !== real && access !== 'hide';
    const rules = [{ path: real, access }, ...(isLinked ? [{ path: name, access: 'read' as const, link: real }] : [])];
    return name && access !== 'hide' ? reachedBy(path, rules) : rules;
  });
}

/** Notes on these rules which links were followed from the path that they were made for. */
export function reachedBy(path: string, rules: readonly Rule[]): Rule[] {
  const via = orElse(() => (realpathSync.native(path) === resolve(path) ? [] : linksOn(path)), []);
  return rules.map((rule) => ({ ...rule, via }));
}

/** A link in a folder that sandboxed code writes to may be its own, left to widen the next sandbox. */
export function withoutPlanted(rules: readonly Rule[], worktree: string): Rule[] {
  const writable = rules.flatMap(({ path, access }) => (access === 'write' ? path : []));
  const folders = [realpathSync.native(worktree), ...writable];
  return rules.filter(({ via = [] }) => !via.some((link) => folders.some((folder) => isWithin(link, folder))));
}

/** Where each link lies that is followed on the way to a path. */
function linksOn(path: string): string[] {
  const links: string[] = [];
  const names = path.split('/');
  let reached = '/';
  for (let name = names.shift(); name !== undefined && links.length < MAX_LINKS; name = names.shift()) {
    const next = join(reached, name);
    if (!lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
      reached = next;
      continue;
    }
    const target = readlinkSync(next);
    links.push(next);
    names.unshift(...target.split('/'));
    if (isAbsolute(target)) reached = '/';
  }
  return links;
}

/** Where a name of the home folder usually is, and where a variable has moved it to. */
export function placesOf(name: string, home: string, env: Environment): string[] {
  const moved = Object.entries(places.MOVED_FOLDERS).flatMap(([variable, folder]) =>
    isWithin(name, folder) ? listed(env[variable]).map((root) => root + name.slice(folder.length)) : [],
  );
  const onMac = process.platform === 'darwin' && isWithin(name, '.cache');
  return [...moved, join(home, onMac ? name.replace('.cache', 'Library/Caches') : name)];
}

export function withoutTokens(paths: readonly string[]): Rule[] {
  return paths.flatMap((path) => {
    const content = redacted(path);
    return content === null ? [] : each('hide', [path]).map((rule) => ({ ...rule, content }));
  });
}

/** A path as the config gives it. */
export function fromConfig(path: string, home: string): string {
  return resolve(expandHome(path, home));
}

export function listed(value: string | undefined): string[] {
  return (value ?? '').split(delimiter).filter(isAbsolute);
}

export function made(folder: string): string {
  orElse(() => mkdirSync(folder, { recursive: true, mode: 0o700 }), null);
  return folder;
}
