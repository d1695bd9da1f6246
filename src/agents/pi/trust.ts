import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import * as z from 'zod';
import { type Environment, homeOf } from '../../system/environment/environment.ts';
import { readCliJson } from '../cli-json.ts';
import { realPathOf } from '../worktree-names.ts';
import { agentFolder } from './state.ts';

/** pi asks for trust only in a folder that has one of these. */
const PROTECTED = [
  ...['settings.json', 'mcp.json', 'extensions', 'skills', 'prompts', 'themes', 'SYSTEM.md', 'APPEND_SYSTEM.md'].map(
    (name) => `.pi/${name}`,
  ),
  '.agents/skills',
];

const DECIDING_FLAGS = ['--approve', '-a', '--no-approve', '-na'];

/** pi trusts by path, so trust in the checkout does not cover a worktree. */
export function trustProblem(checkout: string, env: Environment, argv: readonly string[]): string | null {
  const found = PROTECTED.find((path) => existsSync(join(checkout, path)));
  if (!found || argv.some((arg) => DECIDING_FLAGS.includes(arg))) return null;
  const home = homeOf(env);
  const folder = agentFolder(env);
  const read = (name: string) => readCliJson(join(folder, name), z.record(z.string(), z.unknown())) ?? {};
  if ((read('settings.json').defaultProjectTrust ?? 'ask') !== 'ask') return null;
  const worktrees = join(realPathOf(env.KLIQUE_HOME || join(home, '.klique')), 'worktrees');
  const decided = Object.keys(read('trust.json'));
  if (decided.some((path) => join(worktrees, sep).startsWith(join(path, sep)))) return null;
  return `pi asks in each new worktree whether to trust ${found}. Give its profile --approve to load that, or --no-approve to leave it out.`;
}
