import { basename } from 'node:path';
import { adapterNamed } from '../../agents/adapters.ts';
import { fallbackFor, namedProgram } from '../../agents/fallbacks.ts';
import {
  type Program,
  type ProgramContext,
  programFor,
  requireProgram,
  resolveProgram,
} from '../../agents/programs.ts';
import { messageOf } from '../../errors.ts';
import { uniqueBy } from '../../lists.ts';
import type { Home } from '../../store/home.ts';
import { type Environment, findProgram } from '../../system/environment/environment.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { type Finding, ok, refusal, warning } from './finding.ts';
import { askVersion, compareVersions } from './probe.ts';

/** Checks each program that a run would start, once. A profile that no stage uses can only be a warning. */
export async function checkAgents(home: Home, context: ProgramContext): Promise<Finding[]> {
  const used = usedPrograms(context);
  const unused = Object.keys(context.config.profiles ?? {}).map((name) => ({
    role: `profile ${name}`,
    program: resolveProgram(name, context),
  }));
  const own = ownPrograms(home, context);
  const findings = await Promise.all(
    uniqueBy([...used, ...unused], ({ program }) => program.argv[0]).map(async (agent): Promise<Finding> => {
      try {
        requireProgram(agent.program, agent.role, context);
      } catch (error) {
        return { ...refusal('agent', error), level: unused.includes(agent) ? 'warning' : 'problem' };
      }
      return checkVersion(agent.program, own, context);
    }),
  );
  const implementers = [programFor('implementing', context), ...fallbackFor('implementing', context)];
  return [...findings, ...checkRefusals(implementers, context.env), ...checkUnattended(context)];
}

/** What would have an agent wait for the person in the night. It starts no program. */
export function checkUnattended(context: ProgramContext): Finding[] {
  const { repo, env } = context;
  const installed = usedPrograms(context)
    .map(({ program }) => program)
    .filter(({ argv }) => findProgram(argv[0] ?? '', env, repo));
  return [...checkTrust(installed, repo, env), ...checkPermissions(context)];
}

/** Only the command lines that `init` offers are judged. Any other may be set up in ways that klique cannot see. */
function checkPermissions(context: ProgramContext): Finding[] {
  const { adapter, argv } = programFor('implementing', context);
  const [name = '', ...flags] = argv;
  const choices = adapterNamed(adapter).advice?.unattended ?? [];
  const free = choices.find(({ mayAsk }) => !mayAsk);
  if (!free || !choices.some((one) => one.mayAsk && shellJoin(one.flags) === shellJoin(flags))) return [];
  const first = context.config.sandbox.enabled ? '' : 'set "sandbox": true, and ';
  return [
    warning(
      'night',
      `${name} may ask before it runs a command, such as your tests, and its task then waits for you.`,
      `To leave it alone, ${first}make the agent: ${shellJoin([name, ...free.flags])}`,
    ),
  ];
}

/** For programs that no sandbox confines: those with the flags of a bypass. */
export function checkFreeHands(programs: readonly Program[]): Finding[] {
  const wordsOf = (argv: readonly string[]) => argv.flatMap((word) => word.split(/(?<=^--[\w-]+)=/));
  const free = programs.filter(({ adapter, argv }) => {
    const { unattended = [], otherBypasses = [] } = adapterNamed(adapter).advice ?? {};
    const bypasses = [...unattended.flatMap(({ isBypass, flags }) => (isBypass ? [flags] : [])), ...otherBypasses];
    return bypasses.some((flags) => wordsOf(flags).every((word) => wordsOf(argv).includes(word)));
  });
  return uniqueBy(free, ({ adapter }) => adapter).map(({ adapter }) =>
    warning(
      'sandbox',
      `${adapter} runs any command without asking, and no sandbox confines it: it can do all that you can.`,
      'To keep it in its worktree, pass --sandbox.',
    ),
  );
}

/** These are only warnings, since a CLI's own settings or a container may change what it finds. */
export function checkRefusals(programs: readonly Program[], env: Environment): Finding[] {
  const findings = programs.flatMap(({ adapter, argv, env: own }) => {
    const refused = adapterNamed(adapter).advice?.refusal?.(argv, { ...env, ...own });
    return refused ? warning('agent', refused.text, refused.cure) : [];
  });
  return uniqueBy(findings, ({ text }) => text);
}

function usedPrograms(context: ProgramContext): { role: string; program: Program }[] {
  const { config } = context;
  const used = stagesOf(config).flatMap<{ role: string; program: Program }>(({ stage, role }) => [
    { role, program: programFor(stage, context) },
    ...fallbackFor(stage, context).map((program) => ({ role: 'fallback', program })),
  ]);
  if (config.escalate_to !== undefined)
    used.push({ role: 'last fix round', program: namedProgram('escalate_to', config.escalate_to, context) });
  return used;
}

export function checkTrust(programs: readonly Program[], repo: string, env: Environment): Finding[] {
  const findings = programs.flatMap(({ adapter, argv, env: own }) => {
    const text = `${adapter} would stop to ask for your trust before it works here.`;
    try {
      const cure = adapterNamed(adapter).advice?.trustProblem?.(repo, { ...env, ...own }, argv);
      return cure ? warning('trust', text, cure) : [];
    } catch (error) {
      return warning('trust', text, messageOf(error));
    }
  });
  return uniqueBy(findings, ({ text }) => text);
}

function stagesOf({ verify_prompt: prompt, reviews, final_review: hasFinal }: Config) {
  const stages = [
    { stage: 'implementing', role: 'implementer', isUsed: true },
    { stage: 'verifying', role: 'verifier', isUsed: prompt !== undefined },
    { stage: 'spec_review', role: 'spec reviewer', isUsed: reviews.includes('spec') || reviews.includes('combined') },
    { stage: 'quality_review', role: 'quality reviewer', isUsed: reviews.includes('quality') || hasFinal },
  ] as const;
  return stages.filter(({ isUsed }) => isUsed);
}

/** The programs that the person's own config names. */
function ownPrograms(home: Home, context: ProgramContext): string[] {
  // The engine's folder is no repository, and has no config of its own.
  const { config } = loadConfig(home.folder, home.path('engine'));
  const names = [null, ...Object.keys(config.profiles ?? {})];
  return names.flatMap((name) => resolveProgram(name, { ...context, config }).argv[0] ?? []);
}

async function checkVersion({ argv, adapter }: Program, own: readonly string[], { env, repo }: ProgramContext) {
  const [name = ''] = argv;
  const { advice, programs } = adapterNamed(adapter);
  // Any other program might take --version for a prompt, and start to work.
  if (!programs.includes(basename(name))) return ok('agent', `${name} is there; klique does not ask it for a version`);
  // It runs without the variables of its command line, since a repository's config may have set those.
  const path = findProgram(name, env, '/');
  const isTrusted = path && (own.includes(name) || path === findProgram(basename(name), env, '/'));
  if (!isTrusted) return ok('agent', `${name} is there; only the config of ${repo} leads to it, so it was not run`);

  const version = await askVersion([path, '--version'], env);
  if (!version)
    return warning('agent', `"${name} --version" tells no version.`, `Run ${name} yourself, to see that it starts.`);
  const tested = advice?.testedVersion ?? version;
  const comparison = compareVersions(version, tested);
  if (comparison >= 0)
    return ok('agent', `${name} ${version}${comparison > 0 ? `; klique was tested with ${tested}` : ''}`);
  return warning('agent', `${name} ${version} is older than ${tested}, which klique was tested with.`, 'Upgrade it.');
}
