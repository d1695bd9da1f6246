import { KliqueError } from '../../errors.ts';
import { planName, splitFarPlan } from '../../project/plans/name.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { hasFinished } from '../../workflow/queries.ts';
import { inQueueOrder, isAbove, isHeld } from '../../workflow/queue/order.ts';
import { enginePid } from '../connection/connection.ts';
import type { PlanRun, Project } from '../project.ts';
import { progressOf } from '../views/labels.ts';
import { questionViews, runView } from '../views/views.ts';
import { act } from './runs.ts';

/** The plans that were added to the queue and are not over yet, in their order. */
export async function readQueue(project: Project) {
  const pid = await enginePid(project.home);
  const queue = inQueue(project).map(({ run }) => {
    const view = runView(run, pid !== null);
    return {
      path: view.path,
      mode: view.mode,
      has_started: run.queue?.status !== 'waiting',
      is_held: isHeld(run),
      is_interrupted: run.queue?.is_interrupted ?? false,
      position: view.queued?.position ?? null,
      stack_on: run.queue?.stack_on?.name ?? null,
      text: progressOf(view).progress,
      questions: questionViews(run).map(({ id }) => id),
    };
  });
  return { engine: { pid }, queue };
}

/**
 * The plan that `--stack` means by "the one before": the last in the queue, else the one that is running. With
 * `orFinished`, it may also be the last that came from the queue.
 */
export function findPlanBefore(project: Project, plan: string, orFinished: boolean): string | null {
  const name = planName(plan, project.repo);
  const runs = project.unfinishedRuns().map(({ run }) => run);
  const queue = inQueue(project);
  const index = queue.findIndex((one) => one.plan === plan && one.run.queue?.status === 'waiting');
  // Each host has a queue of its own.
  const isBeside = (other: PlanRun) => other.run.far?.host === splitFarPlan(plan)?.host;
  const isBefore = (other: PlanRun) => other.plan !== plan && isBeside(other) && !isAbove(other.run, name, runs);
  const before =
    queue.slice(0, index < 0 ? undefined : index).findLast(isBefore) ??
    project.unfinishedRuns().findLast((one) => isBefore(one) && one.run.mode === 'running' && !hasFinished(one.run)) ??
    (orFinished ? project.runs().findLast((one) => one.plan !== plan && isBeside(one) && one.run.queue) : undefined);
  return before?.plan ?? null;
}

/** Takes plans off the queue, or with null all that wait there. Returns their names. */
export async function removeFromQueue(project: Project, typed: readonly string[] | null): Promise<string[]> {
  const waiting = inQueue(project).filter(({ run }) => run.queue?.status === 'waiting');
  const named = typed?.map((name) => project.pickRun(name));
  const other = named?.find(({ plan }) => !waiting.some((one) => one.plan === plan))?.run;
  if (other) {
    const cure = other.mode === 'running' ? `It has started. To stop it: klique stop ${shellQuote(other.name)}` : '';
    throw new KliqueError(`${other.name} does not wait in the queue.`, cure);
  }
  const leaving = waiting.filter(({ plan }) => named?.some((one) => one.plan === plan) ?? true);
  const orphan = waiting.find(
    (one) => !leaving.includes(one) && leaving.some(({ run }) => run.name === one.run.queue?.stack_on?.name),
  )?.run;
  if (orphan) {
    const cure = 'Name both, and then add the later one again if you still want it.';
    throw new KliqueError(`${orphan.name} stands on ${orphan.queue?.stack_on?.name}.`, cure);
  }
  // The last goes first, so that none gets its turn meanwhile.
  for (const { plan } of leaving.toReversed()) await act(project, { kind: 'stop', plan });
  return leaving.map(({ run }) => run.name);
}

function inQueue(project: Project): PlanRun[] {
  return inQueueOrder(project.unfinishedRuns()).filter(({ run }) => run.mode !== 'stopped' && !hasFinished(run));
}
