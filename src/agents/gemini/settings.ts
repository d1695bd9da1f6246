import { dirname, join, resolve } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { type Environment, homeOf } from '../../system/environment/environment.ts';
import { readIfPresent } from '../../system/files.ts';
import { leavesSandbox } from '../../system/git/worktrees/sandboxed.ts';
import { realPathOf } from '../worktree-names.ts';

export const PROJECT_SETTINGS = '.gemini/settings.json';

const list = z.array(z.string()).optional();
const toggle = z.looseObject({ enabled: z.boolean().optional() }).optional();
/** The parts that klique reads or adds to. The rest passes through. */
const settingsSchema = z.looseObject({
  hooks: z.record(z.string(), z.unknown()).optional(),
  hooksConfig: toggle,
  policyPaths: list,
  telemetry: toggle,
  tools: z.looseObject({ sandbox: z.unknown().optional() }).optional(),
  security: z
    .looseObject({ folderTrust: toggle, environmentVariableRedaction: z.looseObject({ allowed: list }).optional() })
    .optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export function userFolder(env: Environment): string {
  return join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');
}

/** `layers` are the system's, the project's and the user's settings: the first that has a value wins. */
export function readSettings(env: Environment, worktree?: string): { project: Settings; layers: Settings[] } {
  const read = (path: string) => readJson(path, settingsSchema);
  const project =
    worktree && !leavesSandbox(join(worktree, PROJECT_SETTINGS)) ? read(join(worktree, PROJECT_SETTINGS)) : {};
  const folder = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(folder, 'settings.json');
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json');
  return { project, layers: [read(system), project, read(join(userFolder(env), 'settings.json')), read(defaults)] };
}

/** A setting's value in the first layer that has one. */
export function firstOf<T>(layers: readonly Settings[], read: (layer: Settings) => T | undefined): T | undefined {
  return layers.map(read).find((value) => value !== undefined);
}

/** What the person has decided about a folder, by Gemini CLI's own rule: the longest entry that covers it wins. */
export function readTrust(folder: string, env: Environment): boolean | undefined {
  if (env.GEMINI_RESTRICTED_MODE === 'true' || env.GEMINI_CLI_TRUST_WORKSPACE === 'false') return false;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return true;
  if (firstOf(readSettings(env).layers, ({ security }) => security?.folderTrust?.enabled) === false) return true;
  const path = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(userFolder(env), 'trustedFolders.json');
  const asPrefix = (place: string) => join(realPathOf(resolve(place)), '/');
  const covers = ([entry, level]: [string, string]) =>
    asPrefix(folder).startsWith(asPrefix(level === 'TRUST_PARENT' ? dirname(entry) : entry));
  const [decision] = Object.entries(readJson(path, z.record(z.string(), z.string())))
    .filter(covers)
    .sort(([a], [b]) => b.length - a.length);
  return decision && ['TRUST_FOLDER', 'TRUST_PARENT'].includes(decision[1]);
}

function readJson<T>(path: string, schema: z.ZodType<T>): T {
  const errors: ParseError[] = [];
  const { data, error } = schema.safeParse(parse(readIfPresent(path)?.trim() || '{}', errors));
  const [syntax] = errors;
  if (data && !syntax) return data;
  const problem = syntax
    ? `${printParseErrorCode(syntax.error)} at character ${syntax.offset + 1}`
    : error && z.prettifyError(error);
  throw new KliqueError(`Gemini CLI's ${path} cannot be used: ${problem}`, 'Correct it.');
}
