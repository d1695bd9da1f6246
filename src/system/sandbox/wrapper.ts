import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { statsOf } from '../folders.ts';
import { accessAround } from './nesting.ts';
import type { Request } from './sandbox.ts';

/** What the person's wrapper is told. A container has its own programs, so it is given only what the command needs. */
export function variablesForWrapper({ rules: given, network, folder }: Request): Environment {
  const rules = given.filter(({ isOfHost, link, access }) => !isOfHost && !link && access !== 'private');
  const mounts = rules.flatMap(({ path, access, content, isFolder }, index) => {
    if (access === 'read' || access === 'state') return mount(path, path, 'ro');
    if (access === 'write') return mount(path, path, 'rw');
    const isMounted = accessAround([{ path: '', access: 'hide' }, ...rules], path) !== 'hide';
    if (!isMounted || (!isFolder && !statsOf(path))) return [];
    if (isFolder) mkdirSync(path, { recursive: true, mode: 0o700 });
    const standIn = join(folder, `file-${index}`);
    if (statsOf(path)?.isDirectory()) mkdirSync(standIn);
    else writeFileSync(standIn, content ?? '');
    // A runtime has to make the mount points that lie within it.
    return mount(standIn, path, content === undefined ? 'rw' : 'ro');
  });
  return {
    KLIQUE_SANDBOX_MOUNTS: mounts.join('\n'),
    KLIQUE_SANDBOX_NETWORK: typeof network === 'string' ? network : network.join(' '),
  };
}

function mount(source: string, path: string, mode: 'ro' | 'rw'): string {
  if (!/[:\n]/.test(source + path)) return `${source}:${path}:${mode}`;
  throw new KliqueError(`${path} cannot be mounted, since a path has a colon or a line break.`, 'Rename it.', 1);
}
