import type { Home } from '../../store/home.ts';
import { isStarted } from '../../system/runner/launcher.ts';
import { poll } from '../../system/wait.ts';
import type { Intent } from '../../workflow/next.ts';
import { paceOf } from '../../workflow/parallel/pace.ts';
import { placeOf } from '../../workflow/parallel/places.ts';
import { isActive } from '../../workflow/queries.ts';
import type { ActiveTask, Run } from '../../workflow/state.ts';
import { opFolderOf } from './op.ts';
import type { Runs } from './runs.ts';

const LIMIT_MS = 800;
const EVERY_MS = 20;

/**
 * Under `--fast` several tasks often end at once, and the engine has one thread. Reviews and commits hold up no
 * implementer, so they give way for a moment to the steps that lead to one.
 */
export async function giveWay(runs: Runs, { plan, key }: Intent, abort: AbortSignal): Promise<void> {
  const run = runs.unfinished[plan];
  const task = run?.tasks.filter(isActive).find((candidate) => candidate.key === key);
  if (!run || !task || !paceOf(run).isFast || !task.work.offer) return;
  await poll(LIMIT_MS, EVERY_MS, abort, () => {
    const now = runs.unfinished[plan];
    return !now?.tasks.filter(isActive).some((other) => isHandingOver(runs.home, now, other));
  });
}

/** A check that runs the project's commands takes too long to wait for. */
function isHandingOver(home: Home, run: Run, task: ActiveTask): boolean {
  const { step, offer, question, place } = task.work;
  if (offer || question || place) return false;
  if (step.kind === 'agent') return !step.wait && !isStarted(opFolderOf(home, run.id, task.key, step.op, step.role));
  return step.kind === 'begin' || step.kind === 'replay' || (step.kind === 'check' && !placeOf(run, task));
}
