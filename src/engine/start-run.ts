import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { requireProgram } from '../agents/programs.ts';
import type { Params } from '../api/protocol.ts';
import { loadConfig } from '../config/load.ts';
import { KliqueError } from '../errors.ts';
import { requireIdentity, resolveBase } from '../git/checkout.ts';
import { Git } from '../git/git.ts';
import { topicOf } from '../plan/topic.ts';
import { outlineOf } from '../store/outline.ts';
import { planName } from '../store/plan-files.ts';
import { slug } from '../text/words.ts';
import type { OutlineTask } from '../workflow/events.ts';
import { matchTasks } from '../workflow/identity.ts';
import { agentOf, isActive, reviewersOf } from '../workflow/queries.ts';
import type { Run } from '../workflow/state.ts';
import { ROLE_NAMES } from '../workflow/wording.ts';
import { inspectBranches } from './branches.ts';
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
  const resumed = known && isResumed(known, request, tasks) ? known : undefined;
  const flags = { ...(request.fresh || known?.mode === 'finished' ? resumed : known)?.flags, ...request.flags };
  const base = resumed?.base ?? (await resolveBase(git, flags.base ?? null));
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
  const planWarnings = file.plan.warnings.map(({ line, message }) => `${names.name}:${line}: ${message}`);
  const seed = branches && {
    ...names,
    id,
    repo,
    base,
    worktrees: join(engine.home.worktrees, `${slug(basename(repo), 'repo')}-${id}`),
    remarks: [...branches.remarks, ...[...warnings, ...planWarnings].map((warning) => `Warning: ${warning}`)],
  };

  const action = {
    type: 'run_requested',
    seed,
    found: branches?.found ?? [],
    reading,
    flags,
    only: request.only,
    whole: request.whole,
  } as const;
  await engine.environments.set(id, env);
  try {
    const after = engine.dispatch(plan, action);
    engine.sources.keep(id, file);
    return after;
  } finally {
    if (engine.unfinished[plan]?.id !== id) await engine.environments.release(id);
    if (known && engine.run(plan)?.id !== known.id) await engine.environments.release(known.id);
  }
}

/** Whether the plan's stored run goes on, or a new one takes its place. */
function isResumed(known: Run, request: Params<'run'>, tasks: readonly OutlineTask[]): boolean {
  const hasBegun = known.deliveries.some(({ tip }) => tip !== null) || known.tasks.some(isActive);
  const changed = (['branch', 'base'] as const).find(
    (flag) => request.flags[flag] !== undefined && request.flags[flag] !== known.flags[flag],
  );
  const isElsewhere = known.repo !== request.repo;
  if (known.mode === 'finished') {
    // The same file may hold a wholly new plan by now.
    const isSamePlan = matchTasks(known.tasks, tasks).some(Boolean);
    if (isElsewhere || request.fresh || !isSamePlan) return false;
  } else if (!hasBegun && !isElsewhere) {
    // The person may have skipped tasks at the start question. Otherwise a new run costs nothing, and has today's base.
    return known.mode !== 'stopped' && !changed && !request.fresh;
  } else if (request.fresh || isElsewhere) {
    if ((request.fresh || !hasBegun) && known.mode === 'stopped' && !known.tasks.some(isActive)) return false;
    if (isElsewhere && !existsSync(known.repo)) return false;
    const cure = 'There, run klique stop, reset or finish the task that is under way, and then use --fresh.';
    throw new KliqueError(`${known.name} has an unfinished run in ${known.repo}.`, cure);
  }
  if (changed && !isAsStored(known, changed, request.flags[changed])) {
    const cure = `Leave out --${changed} to go on with it, or add --fresh to start a new run.`;
    throw new KliqueError(`This run of ${known.name} has begun, so its ${changed} cannot change.`, cure);
  }
  return true;
}

function isAsStored(known: Run, flag: 'branch' | 'base', value: string | undefined): boolean {
  return value === (flag === 'base' ? known.base.name : known.deliveries[0]?.branch);
}
