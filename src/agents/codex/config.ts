import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { type Environment, homeOf } from '../../system/environment/environment.ts';
import { readIfPresent } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import { realPathOf } from '../worktree-names.ts';

const GUARD_HOOK = '/<session-flags>/config.toml:pre_tool_use:0:0';

// A value of the wrong type is ignored here, since Codex itself reports it.
const text = z.string().optional().catch(undefined);
const configSchema = z.object({
  sandbox_mode: text,
  default_permissions: text,
  projects: z.record(z.string(), z.object({ trust_level: text }).catch({})).catch({}),
  hooks: z.object({ state: z.record(z.string(), z.object({ trusted_hash: text }).catch({})) }).catch({ state: {} }),
});
type Config = z.infer<typeof configSchema>;

export function codexHome(env: Environment): string {
  return env.CODEX_HOME || join(homeOf(env), '.codex');
}

/** The little that klique needs from the person's config.toml. A profile's file wins over it. */
export function readConfig(env: Environment, checkout: string, profile?: string) {
  const names = [...(profile ? [`${profile}.config.toml`] : []), 'config.toml'];
  const layers = names.map((name) => readLayer(join(codexHome(env), name)));
  const first = (read: (layer: Config) => string | undefined) => layers.map(read).find(Boolean);
  const trustIn = (path: string) => first(({ projects }) => projects[path]?.trust_level);
  return {
    sandboxMode: first((layer) => layer.sandbox_mode),
    permissions: first((layer) => layer.default_permissions),
    trust: trustIn(realPathOf(checkout)) ?? trustIn(checkout),
    hasReviewedHooks: !!first(({ hooks }) => hooks.state[GUARD_HOOK]?.trusted_hash),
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
  return `Run klique new trust -p codex --no-sandbox, then klique attach trust, and choose ${answers.join(' and ')}. Codex remembers it.`;
}

function readLayer(path: string): Config {
  try {
    return configSchema.parse(parse(readIfPresent(path) ?? '', { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold a key.
    throw new KliqueError(`${path}:${error.line}: ${firstLine(error.message)}.`, "Correct Codex's config.");
  }
}
