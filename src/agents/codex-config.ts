import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../shell/environment.ts';
import { readIfPresent } from '../shell/files.ts';
import { realPathOf } from './real-path.ts';

export function codexHome(env: Environment): string {
  return env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex');
}

/** The little that klique needs from the person's config.toml, in the form in which Codex itself writes it. */
export function readConfig(env: Environment, checkout: string, profile?: string) {
  const names = [...(profile ? [`${profile}.config.toml`] : []), 'config.toml'];
  const files = names.map((name) => (readIfPresent(join(codexHome(env), name)) ?? '').split(/^\s*(?=\[.*\]\s*$)/m));
  const inTable = (header: string, key: string) =>
    valueIn(
      files.flat().filter((table) => table.replaceAll("'", '"').startsWith(header)),
      key,
    );
  const tops = files.map(([top = '']) => (top.startsWith('[') ? '' : top));
  const trustIn = (path: string) => inTable(`[projects.${JSON.stringify(path)}]`, 'trust_level');
  return {
    sandboxMode: valueIn(tops, 'sandbox_mode'),
    permissions: valueIn(tops, 'default_permissions'),
    trust: trustIn(realPathOf(checkout)) ?? trustIn(checkout),
    hasReviewedHooks: !!inTable('[hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0"]', 'trusted_hash'),
  };
}

export function trustProblem(checkout: string, env: Environment, argv: readonly string[]): string | null {
  const { trust, hasReviewedHooks } = readConfig(env, checkout);
  const runsHooks = hasReviewedHooks || argv.includes('--dangerously-bypass-hook-trust');
  const answers = [
    trust === undefined && '"Trust and continue" for the folder',
    !runsHooks && `"Trust all and continue" for klique's hooks, without which it is not kept from pushing`,
  ].filter(Boolean);
  if (answers.length === 0) return null;
  return `Run klique new trust -p codex, then klique attach trust, and choose ${answers.join(' and ')}. Codex remembers it.`;
}

function valueIn(tables: readonly string[], key: string): string | undefined {
  return new RegExp(`^\\s*${key}\\s*=\\s*["'](.*?)["']`, 'm').exec(tables.join('\n'))?.[1];
}
