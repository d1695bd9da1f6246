import {
  type Gain,
  gainLabel,
  type LiveCheck,
  prFacts,
  progressOf,
  type RunView,
  shortLabel,
  shortNameOf,
  type TaskView,
  watchTroubleText,
} from '../../client/views/index.ts';
import { clip, lastLines, someOf } from '../../text/words.ts';

// What the live line says. The end of the line is what a narrow terminal cuts.

const MAX_COMMAND = 40;
const MAX_ALIKE = 4;

export function liveText(view: RunView, gain: Gain | null): string {
  const { tasks, deliveries, queued } = view;
  if (view.far?.unreachable) return progressOf(view).progress;
  if (queued) return `queued · ${queued.text}`;
  const active = tasks.filter(({ under_way: isUnderWay }) => isUnderWay);
  const [task] = active;
  const delivery = deliveries.find(({ activity }) => activity);
  const only = task ? `${shortNameOf(task)}: ${task.activity}` : delivery && `${delivery.label}: ${delivery.activity}`;
  const toCome = tasks.filter(({ under_way: isUnderWay, wait }) => !isUnderWay && isNews(wait?.cause));
  const doing = active.length > 1 ? byLabel(active) : only ? [only] : [];
  return [progress(view, gain), ...doing, ...(task ? byLabel(toCome) : []), ...watchItems(view)].join(' · ');
}

function watchItems({ only_watching: isOnlyWatching, watch_trouble: trouble, deliveries }: RunView): string[] {
  if (trouble) return [watchTroubleText(trouble)];
  if (!isOnlyWatching) return [];
  const open = deliveries.filter(({ pr_state: state }) => state === 'open');
  return ['watching', ...open.map(({ label, pr_status: status }) => `${label}: ${status ? prFacts(status) : 'open'}`)];
}

export function checkText(view: RunView, gain: Gain | null, check: LiveCheck | null): string | null {
  if (!check) return null;
  const others = view.tasks.filter(({ under_way: isUnderWay, address }) => isUnderWay && address !== check.task);
  const owner = check.task === null ? view.deliveries.find(({ activity }) => activity)?.label : `Task ${check.task}`;
  const latest = lastLines(check.output, 1);
  const running = `${owner}: ${clip(check.command, MAX_COMMAND)}${latest && ` › ${latest}`}`;
  return [progress(view, gain), ...byLabel(others), running].join(' · ');
}

function progress(view: RunView, gain: Gain | null): string {
  const { done, total } = progressOf(view);
  const unapproved = view.tasks.filter(({ awaits_approval: awaits }) => awaits).length;
  return [`${done}/${total} done`, unapproved > 0 && `${unapproved} to approve`, gainLabel(gain)]
    .filter(Boolean)
    .join(', ');
}

/** That a task comes later in the plan goes without saying. */
function isNews(cause: NonNullable<TaskView['wait']>['cause'] | undefined): boolean {
  return cause === 'need' || cause === 'implementers';
}

/** Tasks that stand alike share an item, as in "3, 5: implement". */
function byLabel(tasks: readonly TaskView[]): string[] {
  const groups = new Map<string, string[]>();
  for (const task of tasks) groups.set(shortLabel(task), [...(groups.get(shortLabel(task)) ?? []), task.address]);
  return [...groups].map(([label, addresses]) => `${someOf(addresses, MAX_ALIKE)}: ${label}`);
}
