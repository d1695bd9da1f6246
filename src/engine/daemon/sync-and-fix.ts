import { KliqueError, notRunYet, unlessRefused } from '../../errors.ts';
import type { Look } from '../../forges/look.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { count, paragraphs } from '../../text/words.ts';
import { findDelivery, isUnmerged, labelOf } from '../../workflow/delivery/deliveries.ts';
import { requireFixable } from '../../workflow/delivery/sync-and-fix.ts';
import type { Action } from '../../workflow/events.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import { MAX_POINTS } from '../../workflow/watch/sights.ts';
import { type ForgeUser, forgeOf, readPullRequest } from '../delivery/forge.ts';
import type { Runs } from '../loop/runs.ts';
import { FilesInForce } from '../plan-and-config/files-in-force.ts';
import { pointsToFix, type Said, statusOf } from '../watch/points.ts';

const FORGE_MS = 60_000;
const GLANCE_MS = 10_000;

export function requestSync(runs: Runs, { plan, env }: Params<'sync'>): Promise<number> {
  return send(runs, plan, env, { type: 'sync_requested' });
}

export function requestWatch(runs: Runs, { plan, yes, env }: Params<'watch'>): Promise<number> {
  return send(runs, plan, env, { type: 'watch_requested', yes });
}

/** Returns null when the forge has nothing that needs fixing. */
export async function requestFix(runs: Runs, { plan, pr, text, ...given }: Params<'fix'>): Promise<number | null> {
  const run = requireRun(runs, plan);
  const env = runs.environmentFor(run, given.env);
  const named = pr === null ? null : findDelivery(run, pr);
  if (named) requireFixable(named);
  const candidates = named ? [named] : run.deliveries.filter((one) => one.base && isUnmerged(one));
  const settings = {
    ...run.settings,
    ...forgeSettingsOf(new FilesInForce(runs.home, run.repo, run).config().config),
  };
  const worktree = { repo: run.repo, env, timeoutMs: FORGE_MS, abort: new AbortController().signal };
  const user = { home: runs.home, run: { ...run, settings }, worktree };
  if (text !== null) {
    if (!text.trim())
      throw new KliqueError(
        '--text is empty.',
        'Say what to change, or leave it out to use the feedback on the forge.',
      );
    const delivery = onlyOne(run, candidates, 'could take that note');
    // A note needs no forge, so one that cannot be asked stands in nobody's way.
    const hurried = { ...user, worktree: { ...worktree, timeoutMs: GLANCE_MS } };
    const pr = await unlessRefused(() => readPullRequest(hurried, delivery));
    if (pr && pr.state !== 'open') throw notOpen(delivery, pr.state);
    return send(runs, plan, env, { type: 'fix_requested', delivery: delivery.id, text: text.trim(), from: 'person' });
  }

  const opened = candidates.filter((one) => one.pr);
  if (opened.length === 0) {
    throw new KliqueError(
      `${named ? labelOf(named) : run.name} has no open pull request.`,
      'Give your own note with --text.',
    );
  }
  const points = new Map<Delivery, Said[]>();
  for (const delivery of opened) {
    const look = await lookAt(user, delivery, named !== null);
    if (!look) continue;
    points.set(delivery, await pointsToFix(delivery, look));
    runs.dispatch(plan, { type: 'pr_seen', delivery: delivery.id, status: statusOf(look), points: null });
  }
  const criticised = opened.filter((delivery) => points.get(delivery)?.length);
  if (criticised.length === 0) return null;
  const delivery = onlyOne(run, criticised, 'have feedback');
  const all = points.get(delivery) ?? [];
  const shown = all.slice(0, MAX_POINTS);
  const rest = all.length - shown.length;
  return send(runs, plan, env, {
    type: 'fix_requested',
    delivery: delivery.id,
    text: paragraphs(
      ...shown.map((point) => point.text),
      rest > 0 && `Left out, for a later fix: ${count(rest, 'more remark')}.`,
    ),
    keys: shown.flatMap(({ keys }) => keys),
    from: 'forge',
  });
}

async function lookAt(user: ForgeUser, delivery: Delivery, isNamed: boolean): Promise<Look | null> {
  const { api } = await forgeOf(user, delivery);
  if (!api) {
    throw new KliqueError(
      'klique cannot read a pull request that pr_command opened.',
      'Give the feedback with --text, or set "forge" in the config.',
      1,
    );
  }
  const pr = await readPullRequest(user, delivery);
  if (pr?.state === 'open' && pr.number !== null) return api.look(pr.number);
  if (isNamed) throw notOpen(delivery, pr?.state ?? 'gone');
  return null;
}

function notOpen(delivery: Delivery, state: string): KliqueError {
  const cure =
    state === 'merged'
      ? 'Add a task to the plan instead. klique sync restacks the rest.'
      : 'Reopen it first. If the forge closed it with its base branch, klique sync opens another.';
  return new KliqueError(`The pull request of ${labelOf(delivery)} is ${state}, so a fix would reach nobody.`, cure, 1);
}

function onlyOne(run: Run, [first, ...others]: readonly Delivery[], what: string): Delivery {
  if (!first)
    throw new KliqueError(`${run.name} has no unmerged branch to fix.`, 'klique status shows where things stand.');
  if (others.length === 0) return first;
  throw new KliqueError(
    `Several sections ${what}: ${[first, ...others].map(labelOf).join(', ')}.`,
    `Say which, as in: klique fix ${first.id}`,
  );
}

function requireRun(runs: Runs, plan: string): Run {
  const run = runs.run(plan);
  if (!run) throw notRunYet(plan);
  return run;
}

async function send(runs: Runs, plan: string, env: Environment, action: Action): Promise<number> {
  const { id, flags, mode } = requireRun(runs, plan);
  // A live run goes on with the shell that started it.
  if (mode !== 'running' || !runs.environments.get(id)) await runs.environments.set(id, env, flags.headless);
  try {
    const after = runs.dispatch(plan, action);
    // A finished run has not been following its plan and its config.
    runs.reload(plan);
    return after;
  } finally {
    if (runs.unfinished[plan]?.id !== id) await runs.environments.release(id);
  }
}
