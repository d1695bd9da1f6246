import { basename } from 'node:path';
import { acpAdapter } from './acp/acp.ts';
import { KNOWN_AGENTS } from './acp/known.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { gemini } from './gemini/gemini.ts';
import { generic } from './generic.ts';
import type { ADAPTER_NAMES } from './names.ts';
import { opencode } from './opencode/opencode.ts';
import { pi } from './pi/pi.ts';

const ACP_FLAGS = ['--acp', '--experimental-acp'];

const BY_NAME: Record<(typeof ADAPTER_NAMES)[number], Adapter> = {
  claude,
  codex,
  opencode,
  gemini,
  pi,
  copilot: acpAdapter(KNOWN_AGENTS.copilot),
  qwen: acpAdapter(KNOWN_AGENTS.qwen),
  kimi: acpAdapter(KNOWN_AGENTS.kimi),
  acp: acpAdapter(),
  generic,
};

/** In the order in which klique looks for a default program. */
export const ADAPTERS: readonly Adapter[] = Object.values(BY_NAME);

export function adapterNamed(name: string): Adapter {
  return ADAPTERS.find((adapter) => adapter.name === name) ?? generic;
}

function adapterFor(program: string): Adapter {
  return ADAPTERS.find(({ programs }) => programs.includes(basename(program))) ?? generic;
}

/** The adapter for a command line. `named` is the one that its profile asks for. */
export function chooseAdapter(
  [program = '', ...args]: readonly string[],
  named: string | undefined,
  isAdHoc: boolean,
): Adapter {
  const own = adapterFor(program);
  const asAcp = own.isAcp ? own : BY_NAME.acp;
  if (named) return named === 'acp' ? asAcp : adapterNamed(named);
  if (own !== generic && (args.some((arg) => ACP_FLAGS.includes(arg)) || args[0] === 'acp')) return asAcp;
  // With flags of its own it is started as it is written. An instance keeps the program's own interface.
  return own.isAcp && (args.length > 0 || isAdHoc) ? generic : own;
}
