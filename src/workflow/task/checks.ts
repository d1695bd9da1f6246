/** Which checks are in force for a task. */

import { isFinalReview } from '../queries.ts';
import type { ActiveTask, CheckResult, Fact, Run, Task } from '../state.ts';
import { inspectionSettings } from './alerts.ts';

export type Check = Pick<CheckResult, 'command' | 'scope'>;

export function projectChecks(run: Run): Check[] {
  const { verify, verify_delivery: slow } = run.settings;
  // A review is of a whole branch.
  return [...new Set([...verify, ...(run.review ? slow : [])])].map((command) => ({ command, scope: 'project' }));
}

export function checksOf(run: Run, task: Task): Check[] {
  const project = task.ends_red || isFinalReview(task) ? [] : projectChecks(run);
  const own = [...new Set([...task.checks, ...slowChecksOf(run, task)])].filter(
    (command) => !project.some((check) => check.command === command),
  );
  return [...own.map((command): Check => ({ command, scope: 'task' })), ...project];
}

/** The slow checks that the task was added to mend. They are not in `task.checks`, which have to pass before it. */
function slowChecksOf({ settings }: Run, { extra }: Task): string[] {
  const slow = (extra?.assignment?.kind === 'fresh_check' && extra.assignment.slow) || [];
  return slow.filter((command) => settings.verify_delivery.includes(command));
}

/** A check, or a setting for alerts, is in force that the task's last results do not answer for. */
export function hasNewChecks(run: Run, task: ActiveTask): boolean {
  // A deferred failure stops counting as a result once the command is the task's own.
  const answers = ({ command, scope }: Check) =>
    task.work.checks.some((result) => result.command === command && (result.passed || scope === 'project'));
  const settings = task.work.snapshot?.inspected_with;
  return !checksOf(run, task).every(answers) || (settings !== undefined && settings !== inspectionSettings(run));
}

/** The failures that send a task back. While the project's checks are deferred, only the task's own do. */
export function blockingChecks({ checks, is_deferred: isDeferred }: Fact & { kind: 'checked' }): CheckResult[] {
  return checks.filter(({ passed, scope }) => !passed && !(isDeferred && scope === 'project'));
}
