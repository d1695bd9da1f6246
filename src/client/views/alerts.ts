import { describeAlert } from '../../wording/alerts.ts';
import { alertLevel } from '../../workflow/state/alerts.ts';
import type { Task } from '../../workflow/state.ts';

export type AlertView = ReturnType<typeof alertViews>[number];

/** A task that waits to be replayed keeps its alerts in the state, but has no change now for them to be about. */
export function alertViews({ alerts, work, commit }: Task) {
  return (work || commit ? alerts : []).map(({ kind, path, text, level, reason, is_accepted: accepted }) => ({
    kind,
    path,
    text,
    level,
    reason,
    accepted,
  }));
}

/** The alerts of all these tasks, the gravest first. */
export function alertsOf(tasks: readonly { key: string; address: string; alerts: readonly AlertView[] }[]) {
  const rank = ({ level }: AlertView) => alertLevel.options.indexOf(level);
  return tasks
    .flatMap(({ key, address, alerts }) => alerts.map((alert) => ({ ...alert, key, address })))
    .sort((a, b) => rank(a) - rank(b));
}

/** Its kind, level, acceptance, text and the implementer's reason, on one line. */
export function alertLine(alert: AlertView): string {
  return describeAlert({ ...alert, id: '', is_accepted: alert.accepted });
}

/** Whether it is of a level that klique does more about than show it. */
export function isGrave({ level }: AlertView): boolean {
  return level !== 'show';
}
