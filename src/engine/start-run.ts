import { randomBytes } from 'node:crypto';
import { basename, join } from 'node:path';
import { requireProgram } from '../agents/programs.ts';
import type { Params } from '../api/protocol.ts';
import { loadConfig } from '../config/load.ts';
import { requireIdentity, resolveBase } from '../git/checkout.ts';
import { Git } from '../git/git.ts';
import { topicOf } from '../plan/topic.ts';
import { outlineOf } from '../store/outline.ts';
import { planName } from '../store/plan-name.ts';
import { slug } from '../text/words.ts';
import { agentOf, reviewersOf } from '../workflow/queries.ts';
import { ROLE_NAMES } from '../workflow/wording.ts';
import { inspectBranches } from './branches.ts';
import { EarlierRun } from './earlier-run.ts';
import type { Engine } from './engine.ts';
import { readTemplate } from './ops/brief-input.ts';
import { settingsOf } from './settings.ts';

/** `klique run`. Whatever can be known to be wrong is refused here, before anything is made or changed. */
export async function startRun(engine: Engine, request: Params<'run'>): Promise<number> {
  const { plan, repo, env } = request;
  const git = new Git(repo, env);
  const known = engine.run(plan);
  const { config, warnings } = loadConfig(engine.home.folder, repo);
  const file = engine.sources.load(plan, known?.id, { repo, allowChecks: config.allow_checks });
  const tasks = outlineOf(file.plan);
  const earlier = known && new EarlierRun(known, request, tasks);
  const { yes, ...kept } = earlier?.flags ?? {};
  const currentBase = () => resolveBase(git, request.flags.base ?? kept.base ?? null);
  const resumed = (await earlier?.goesOn(git, currentBase)) ? known : undefined;
  // A new run is one that the person has not said yes to.
  const flags = { ...kept, ...(resumed && yes && { yes }), ...request.flags };
  const base = resumed?.base ?? (await currentBase());
  await requireIdentity(git);

  const programs = { config, program: flags.program, repo, env };
  const reading = { tasks, settings: settingsOf(file.plan, programs) };
  for (const role of ['implementer', ...reviewersOf(reading)] as const) {
    requireProgram(agentOf(reading, role), ROLE_NAMES[role], programs);
    readTemplate(repo, role);
  }

  const id = resumed?.id ?? randomBytes(4).toString('hex');
  const names = { name: planName(plan, repo), topic: topicOf(plan) };
  const branches = resumed ? null : await inspectBranches(engine, git, { plan, ...names, base, flags, tasks });
  const carried = branches && (await earlier?.carryOver(git, base, branches.found));
  const planWarnings = file.plan.warnings.map(({ line, message }) => `${names.name}:${line}: ${message}`);
  const seed = branches && {
    ...names,
    id,
    repo,
    base,
    worktrees: join(engine.home.worktrees, `${slug(basename(repo), 'repo')}-${id}`),
    remarks: [
      ...branches.remarks,
      ...(carried?.remarks ?? []),
      ...[...warnings, ...planWarnings].map((warning) => `Warning: ${warning}`),
    ],
  };

  const action = {
    type: 'run_requested',
    seed,
    found: (carried ?? branches)?.found ?? [],
    reading,
    flags,
    only: request.only,
    whole: request.whole,
  } as const;
  try {
    await engine.environments.set(id, env);
    const after = engine.dispatch(plan, action);
    engine.sources.keep(id, file);
    return after;
  } finally {
    if (engine.unfinished[plan]?.id !== id) await engine.environments.release(id);
    if (known && engine.run(plan)?.id !== known.id) await engine.environments.release(known.id);
  }
}
