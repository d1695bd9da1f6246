import { basename } from 'node:path';
import type { Adapter } from './adapter.ts';
import { claude } from './claude.ts';
import { generic } from './generic.ts';

/** In the order in which klique looks for a default program. */
export const ADAPTERS: readonly Adapter[] = [claude, generic];

export function adapterNamed(name: string): Adapter {
  return ADAPTERS.find((adapter) => adapter.name === name) ?? generic;
}

export function adapterFor(program: string): Adapter {
  return ADAPTERS.find(({ programs }) => programs.includes(basename(program))) ?? generic;
}
