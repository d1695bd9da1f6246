import type { Delivery, FreshFailure, Run } from '../state.ts';
import { isForced } from '../task/overrides.ts';
import { tasksOf } from './deliveries.ts';

// A worktree holds more than its commit, so a delivery's tip is checked once more in a new one. The slow checks of
// `verify_delivery` run then too. With `clean_check` off only they run, in the delivery's own worktree.

/** What to run on the tip now. A slow check may use what an earlier one built, so all of them run, or none. */
export function freshChecksOf(run: Run, delivery: Delivery): string[] {
  const slow = owesSlowChecks(run, delivery) ? run.settings.verify_delivery : [];
  return [...new Set([...usualChecksOf(run, delivery), ...slow])];
}

export function needsFreshCheck(run: Run, delivery: Delivery): boolean {
  const known = new Set([...passedOnTip(run, delivery), ...failingFresh(delivery)]);
  return owesSlowChecks(run, delivery) || usualChecksOf(run, delivery).some((command) => !known.has(command));
}

/** The commands that have passed on the tip, in a fresh worktree if the config asks for one. */
export function passedOnTip({ settings }: Run, { fresh, verified, tip }: Delivery): string[] {
  const passed = fresh?.commit === tip ? fresh.passed : [];
  if (settings.clean_check) return fresh?.is_in_place ? [] : passed;
  return verified?.commit === tip ? [...passed, ...verified.commands] : passed;
}

function owesSlowChecks(run: Run, delivery: Delivery): boolean {
  const passed = passedOnTip(run, delivery);
  return run.settings.verify_delivery.some((command) => !passed.includes(command));
}

/** The project's checks, and those that the delivery's tasks passed in this run. */
function usualChecksOf(run: Run, delivery: Delivery): string[] {
  if (!run.settings.clean_check) return [];
  const approved = new Set(run.approved);
  const ofTasks = tasksOf(run, delivery)
    .filter((task) => task.completed_at && !task.ends_red && !task.overrides.some(isForced))
    .flatMap(({ checks }) => checks.filter((command) => approved.has(command)));
  return [...run.settings.verify, ...ofTasks];
}

/** A folder that a package manager fills. No change of the code brings one into a fresh worktree. */
export function isInstalled(path: string): boolean {
  return /(?:^|\/)(?:node_modules|\.?venv|vendor|Pods|deps|\.yarn|\.bundle|\.pixi)\/?$/.test(path);
}

/** The checks that failed on its tip in a fresh worktree, and were allowed to. */
export function failingFresh({ fresh, tip }: Delivery): string[] {
  return fresh?.commit === tip ? fresh.failed : [];
}

/** Only checks of `verify_delivery` failed. They had never run before, so the fresh worktree is not the likely cause. */
export function isOnlySlow({ failed, slow = [] }: FreshFailure): boolean {
  return failed.every(({ command }) => slow.includes(command));
}
