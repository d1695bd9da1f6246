import { programFor, requireProgram } from '../../agents/programs.ts';
import { loadConfig } from '../../project/config/load.ts';
import { plannerConsent, requireConsent } from '../../project/consent.ts';
import { requireSandbox } from '../../project/doctor/sandbox.ts';
import type { Params } from '../../protocol/methods.ts';
import type { PlanRequest } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import { Git } from '../../system/git/git.ts';
import { termsInForce } from '../../workflow/state/sandbox.ts';
import { channelsIn } from '../notifications/notify.ts';

/** Adds the config to what a client asks of a planner. It refuses commands that the person has not agreed to. */
export async function resolvePlanRequest(
  home: Home,
  { goal, program, sandbox: flag, agreed, env }: Params<'draft'>,
): Promise<PlanRequest> {
  const { config } = loadConfig(home.folder, goal.repo);
  const programs = { config, program: program ?? undefined, repo: goal.repo, env };
  requireConsent(plannerConsent(programs), agreed);
  const agent = programFor('planning', programs);
  requireProgram(agent, 'planner', programs);
  const sandbox = termsInForce(config.sandbox, flag);
  await requireSandbox(home, sandbox, new Git(goal.repo, env), [agent]);
  return {
    ...goal,
    agent,
    verify: config.verify,
    allowChecks: config.allow_checks,
    maxFixRounds: config.max_fix_rounds,
    idleMs: config.idle_timeout_seconds * 1000,
    timeoutMs: config.command_timeout_seconds * 1000,
    retryMs: config.retry_seconds * 1000,
    sandbox,
    notify: channelsIn(config),
  };
}
