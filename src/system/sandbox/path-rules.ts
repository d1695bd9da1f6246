import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { isWithin } from '../paths.ts';
import * as places from './places.ts';
import { redacted } from './redact.ts';
import type { Rule } from './sandbox.ts';

/** A rule holds where its path really is. One that is reached through a link keeps that way too. */
export function each(access: Rule['access'], paths: readonly string[]): Rule[] {
  return paths.flatMap((path): Rule[] => {
    const real = existsSync(path) && orElse(() => realpathSync.native(path), null);
    if (!real || real === '/') return [];
    const name = real !== resolve(path) && join(realpathSync.native(dirname(path)), basename(path));
    const isLinked = name && name !== real && access !== 'hide';
    return [{ path: real, access }, ...(isLinked ? [{ path: name, access: 'read' as const, link: real }] : [])];
  });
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

export function listed(value: string | undefined): string[] {
  return (value ?? '').split(delimiter).filter(isAbsolute);
}

export function made(folder: string): string {
  orElse(() => mkdirSync(folder, { recursive: true, mode: 0o700 }), null);
  return folder;
}
