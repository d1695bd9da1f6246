import { KliqueError } from '../../errors.ts';
import { slug, someOf } from '../../text/words.ts';
import type { Delivery, DeliveryName, Destination, Flags, Run, Task } from '../state.ts';

/** How a run's deliveries stand to their tasks, to each other and to the remotes. */

export function deliveryWithId(run: Pick<Run, 'deliveries'>, id: string): Delivery {
  const delivery = run.deliveries.find((candidate) => candidate.id === id);
  if (!delivery) throw new Error(`The run has no delivery ${id}.`);
  return delivery;
}

export function deliveryOf(run: Run, task: Task): Delivery {
  return deliveryWithId(run, task.delivery);
}

/** Takes a section's number as people type it (`2`, `PR 2`), or the forge's own as `#12`. */
export function findDelivery(run: Run, typed: string): Delivery {
  const wanted = typed.replace(/^pr[\s-]*/i, '').toLowerCase();
  const found =
    run.deliveries.find(({ id }) => id.toLowerCase() === wanted) ??
    run.deliveries.find(({ pr }) => pr?.number && `#${pr.number}` === wanted);
  if (found) return found;
  const ids = run.deliveries.flatMap(({ id, section }) => (section ? id : []));
  const cure = ids.length > 0 ? `Its sections are PR ${someOf(ids, 30)}.` : 'It has no "## PR N:" sections.';
  throw new KliqueError(`${run.name} has no PR ${typed}.`, cure);
}

export function labelOf({ section, id, branch }: DeliveryName): string {
  return section === null ? branch : `PR ${id}`;
}

/** Names a delivery's folder, as a task's key names the task's. */
export function keyOfDelivery(id: string): string {
  return `pr-${slug(id, 'x')}`;
}

export function tasksOf(run: Pick<Run, 'tasks'>, { id }: Delivery): Task[] {
  return run.tasks.filter((task) => task.delivery === id && !task.stale);
}

/** For what is told of a branch: with the tasks that have left the plan, but whose commits it still has, each in its turn. */
export function tasksToTellOf(run: Pick<Run, 'tasks'>, delivery: Delivery): Task[] {
  const tasks = tasksOf(run, delivery);
  for (const removed of run.tasks.filter((task) => task.delivery === delivery.id && task.stale && task.commit)) {
    const next = tasks.findIndex(({ completed_at: at }) => at !== null && at > (removed.completed_at ?? ''));
    tasks.splice(next < 0 ? tasks.length : next, 0, removed);
  }
  return tasks;
}

/** Lists every delivery that has to come before this one, in the run's order. */
export function ancestorsOf(run: Pick<Run, 'deliveries'>, delivery: Delivery): Delivery[] {
  const wanted = new Set(delivery.blocked_by);
  for (const { id, blocked_by: more } of run.deliveries.toReversed()) {
    if (wanted.has(id)) for (const other of more) wanted.add(other);
  }
  return run.deliveries.filter((other) => other !== delivery && wanted.has(other.id));
}

/** Lists the nearest ancestors that count as branches to build on. */
export function parentsOf(run: Run, delivery: Delivery, counts: (other: Delivery) => boolean): Delivery[] {
  const live = ancestorsOf(run, delivery).filter(counts);
  const farther = new Set(live.flatMap((other) => ancestorsOf(run, other)));
  return live.filter((other) => !farther.has(other));
}

/** Whether the delivery has a branch with work that the base lacks. */
export function isUnmerged({ tip, merged, base, replaying }: Delivery): boolean {
  return tip !== null && !merged && (tip !== base?.commit || Boolean(replaying));
}

/** Whether a delivery that it was stacked on has been merged since. */
export function hasLostParent(run: Run, delivery: Delivery): boolean {
  return run.deliveries.some((other) => delivery.stacked_on.includes(other.id) && !isUnmerged(other));
}

/** Whether tasks.json calls the delivery completed, though klique did not write that. */
export function isClosedElsewhere({ marked, record }: Delivery): boolean {
  return marked === 'completed' && record === null;
}

type RemoteChoices = Pick<Run, 'remotes'> & { settings: Pick<Run['settings'], 'push_remote' | 'pr_remote'> };

/** Names the remotes that get the branches and the pull requests, or returns null when there is none. */
export function remotesOf({ settings, remotes }: RemoteChoices): { push: string; pr: string } | null {
  const push = settings.push_remote ?? remotes.push ?? settings.pr_remote ?? remotes.pr;
  return push ? { push, pr: settings.pr_remote ?? remotes.pr ?? push } : null;
}

/** Returns null when there is no remote. */
export function destinationOf(run: Run): Destination | null {
  const remotes = remotesOf(run);
  if (!remotes) return null;
  const withUrl = (name: string) => (run.remotes.urls[name] ? `${name} (${run.remotes.urls[name]})` : name);
  return {
    remote: withUrl(remotes.push),
    pr_remote: remotes.pr === remotes.push ? null : withUrl(remotes.pr),
    forge_url: run.settings.forge_url?.url ?? null,
    command: run.settings.pr_command,
    is_draft: run.flags.draft === true,
  };
}

export function branchName(
  topic: string,
  flags: Flags,
  { id, section }: Pick<Delivery, 'id' | 'section'>,
  sectionCount: number,
): string {
  const suffix = section === null ? '' : `-pr-${slug(id, 'x')}`;
  if (flags.branch) return sectionCount > 1 ? flags.branch + suffix : flags.branch;
  return `klique/${slug(topic, 'plan')}${suffix}`;
}

export function proposedBranch(run: Run, delivery: Delivery): string {
  return branchName(run.topic, run.flags, delivery, run.deliveries.length);
}
