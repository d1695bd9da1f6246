import type { Delivery, Run } from '../state.ts';
import { isForced } from '../task/overrides.ts';
import { tasksOf } from './deliveries.ts';

/** A worktree holds more than its commit, so a delivery's tip is checked once more in a new one. */

/** The project's checks, and those that the delivery's tasks passed in this run. */
export function freshChecksOf(run: Run, delivery: Delivery): string[] {
  const approved = new Set(run.approved);
  const ofTasks = tasksOf(run, delivery)
    .filter((task) => task.completed_at && !task.ends_red && !task.overrides.some(isForced))
    .flatMap(({ checks }) => checks.filter((command) => approved.has(command)));
  return [...new Set([...run.settings.verify, ...ofTasks])];
}

export function needsFreshCheck(run: Run, delivery: Delivery): boolean {
  if (!run.settings.clean_check) return false;
  const { fresh, tip } = delivery;
  const known = new Set(fresh?.commit === tip ? [...fresh.passed, ...fresh.failed] : []);
  return freshChecksOf(run, delivery).some((command) => !known.has(command));
}

/** A folder that a package manager fills. No change of the code brings one into a fresh worktree. */
export function isInstalled(path: string): boolean {
  return /(?:^|\/)(?:node_modules|\.?venv|vendor|Pods|deps|\.yarn|\.bundle|\.pixi)\/?$/.test(path);
}

/** The checks that failed on its tip in a fresh worktree, and were allowed to. */
export function failingFresh({ fresh, tip }: Delivery): string[] {
  return fresh?.commit === tip ? fresh.failed : [];
}
