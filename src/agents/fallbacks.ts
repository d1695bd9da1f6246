import { KliqueError } from '../errors.ts';
import { type Program, type ProgramContext, programFor, resolveProgram } from './programs.ts';

export function fallbackFor(stage: Parameters<typeof programFor>[0], context: ProgramContext): Program[] {
  const { profiles, phase_roles: roles, fallback } = context.config;
  const name = profiles?.[roles?.[stage] ?? '']?.fallback ?? fallback;
  const agent = name === undefined ? null : namedProgram('fallback', name, context);
  return agent && agent.command !== programFor(stage, context).command ? [agent] : [];
}

/** The profile that the config's `key` names. The default program will not do, since that is the one to be replaced. */
export function namedProgram(key: string, name: string, context: ProgramContext): Program {
  if (context.config.profiles?.[name]?.program?.trim()) return resolveProgram(name, context);
  throw new KliqueError(
    `The config's "${key}" is "${name}", but no such profile names a program.`,
    'Add it under "profiles".',
  );
}
