import { isDeepStrictEqual } from 'node:util';
import { type ProgramContext, programFor, resolveProgram } from '../agents/programs.ts';
import { KliqueError } from '../errors.ts';
import { bullets } from '../text/words.ts';
import type { Config } from './config/schema.ts';

/** What a request outside a run would execute. A client shows it, and the engine works it out again for itself. */
export interface Consent {
  /** One line a command, as the person is shown it. */
  commands: string[];
  /** The repository's config names one of them, and anyone who can commit may have put it there. */
  isNeeded: boolean;
}

export function instanceConsent(profile: string | null, context: ProgramContext): Consent {
  const { config, program } = context;
  const isFromRepo = (key: string) => config.fromRepo.includes(key);
  const notify = isFromRepo('notify_command') ? config.notify_command : undefined;
  return {
    commands: [
      ...(!profile || config.profiles?.[profile] ? [`Agent: ${resolveProgram(profile, context).command}`] : []),
      ...config.setup.map((command) => `Set-up: ${command}`),
      ...notifyLines(notify),
    ],
    isNeeded:
      notify !== undefined ||
      (isFromRepo('setup') && config.setup.length > 0) ||
      (profile !== null && isFromRepo('profiles')) ||
      (program === undefined && isFromRepo('default_program')),
  };
}

export function plannerConsent(context: ProgramContext): Consent {
  const { config, program } = context;
  const hasProfile = Boolean(config.profiles?.[config.phase_roles?.planning ?? '']?.program?.trim());
  const agentKeys = hasProfile ? ['profiles', 'phase_roles'] : program === undefined ? ['default_program'] : [];
  return {
    commands: [`Agent: ${programFor('planning', context).command}`, ...notifyLines(config.notify_command)],
    isNeeded: [...agentKeys, 'notify_command'].some((key) => config.fromRepo.includes(key)),
  };
}

export function pullRequestConsent({ fromRepo, pr_command: command }: Config): Consent {
  const commands = command && fromRepo.includes('pr_command') ? [`Pull request: ${command}`] : [];
  return { commands, isNeeded: commands.length > 0 };
}

/** `agreed` is what the person was shown. The config may have changed since. */
export function requireConsent({ commands, isNeeded }: Consent, agreed: readonly string[]): void {
  if (!isNeeded || isDeepStrictEqual(commands, agreed)) return;
  throw new KliqueError(
    `The repository's config names other commands than were agreed to, so nothing was done:\n${bullets(commands, '  ')}`,
    'Ask again, and you are shown them first.',
    1,
  );
}

function notifyLines(command: string | undefined): string[] {
  return command ? [`When it needs you: ${command}`] : [];
}
