import { basename } from 'node:path';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { gemini } from './gemini/gemini.ts';
import { generic } from './generic.ts';
import type { ADAPTER_NAMES } from './names.ts';
import { opencode } from './opencode/opencode.ts';
import { pi } from './pi/pi.ts';

const BY_NAME: Record<(typeof ADAPTER_NAMES)[number], Adapter> = { claude, codex, opencode, gemini, pi, generic };

/** In the order in which klique looks for a default program. */
export const ADAPTERS: readonly Adapter[] = Object.values(BY_NAME);

export function adapterNamed(name: string): Adapter {
  return ADAPTERS.find((adapter) => adapter.name === name) ?? generic;
}

export function adapterFor(program: string): Adapter {
  return ADAPTERS.find(({ programs }) => programs.includes(basename(program))) ?? generic;
}
