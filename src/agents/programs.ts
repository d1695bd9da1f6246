import { resolve } from 'node:path';
import { split } from 'shlex';
import { KliqueError, messageOf } from '../errors.ts';
import type { Config } from '../project/config/schema.ts';
import { type Environment, findProgram, homeOf } from '../system/environment/environment.ts';
import { expandHome } from '../system/paths.ts';
import { shellJoin } from '../text/shell-quote.ts';
import { ADAPTERS, chooseAdapter } from './adapters.ts';

export interface Program {
  /** The command line, as it is shown to the person. */
  command: string;
  argv: string[];
  env: Environment;
  adapter: string;
}

export interface ProgramContext {
  config: Config;
  /** The value of `-p`, which takes the place of `default_program`. */
  program: string | undefined;
  repo: string;
  env: Environment;
  /** The program is for an ad-hoc instance. */
  isAdHoc?: boolean;
}

const KNOWN = ADAPTERS.flatMap(({ programs }) => programs);
const HOW_TO_CHOOSE = 'name another with -p PROGRAM, or with "default_program" in .klique/config.json.';

/** The agent for a stage: its role's profile, and the default program for anything unresolved. */
export function programFor(stage: keyof NonNullable<Config['phase_roles']>, context: ProgramContext): Program {
  return resolveProgram(context.config.phase_roles?.[stage] ?? null, context);
}

export function resolveProgram(profileName: string | null, context: ProgramContext): Program {
  const { config } = context;
  const profile = config.profiles?.[profileName ?? ''];
  if (profile?.program?.trim()) return parse(profile.program, profile.flags ?? [], profile.adapter, context);
  const line = context.program ?? config.default_program ?? firstInstalled(context) ?? KNOWN[0] ?? '';
  return parse(line, [], undefined, context);
}

export function requireProgram({ argv, env }: Program, role: string, context: ProgramContext): void {
  const [name = ''] = argv;
  if (findProgram(name, { ...context.env, ...env }, context.repo)) return;
  const isUnchosen = (context.program ?? context.config.default_program) === undefined && name === KNOWN[0];
  if (isUnchosen && !firstInstalled(context)) {
    const cause = `No agent was found on PATH. klique looked for ${KNOWN.join(', ')}.`;
    throw new KliqueError(cause, `Install one, or ${HOW_TO_CHOOSE}`);
  }
  const problem = name.includes('/') ? 'does not exist or is not executable' : 'was not found on PATH';
  throw new KliqueError(`The ${role}'s program, ${name}, ${problem}.`, `Install it, or ${HOW_TO_CHOOSE}`);
}

function firstInstalled({ env, repo }: ProgramContext): string | undefined {
  return KNOWN.find((name) => findProgram(name, env, repo));
}

function parse(line: string, flags: string[], adapter: string | undefined, context: ProgramContext): Program {
  const { repo, env, isAdHoc = false } = context;
  const words = splitLine(line).map((word) => expandHome(word, homeOf(env)));
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  const [name, ...args] = start < 0 ? [] : words.slice(start);
  if (!name)
    throw new KliqueError(`The agent's command line "${line}" names no program.`, `Correct it, or ${HOW_TO_CHOOSE}`);
  const assignments = words.slice(0, start).map((word) => [word.split('=', 1)[0], word.slice(word.indexOf('=') + 1)]);
  return {
    command: [line.trim(), shellJoin(flags)].filter(Boolean).join(' '),
    // A relative path means the checkout's copy of a script, which no agent can have edited.
    argv: [name.includes('/') ? resolve(repo, name) : name, ...args, ...flags],
    env: Object.fromEntries(assignments),
    adapter: chooseAdapter([name, ...args, ...flags], adapter, isAdHoc).name,
  };
}

function splitLine(line: string): string[] {
  try {
    return split(line);
  } catch (error) {
    const cure = `${messageOf(error)}. Check its quotes.`;
    throw new KliqueError(`The agent's command line cannot be split: ${line}`, cure);
  }
}
