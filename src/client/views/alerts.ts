import { describeAlert } from '../../wording/alerts.ts';
import { shortNameOf } from '../../workflow/queries.ts';
import { alertLevel } from '../../workflow/state/alerts.ts';
import type { Alert, Task } from '../../workflow/state.ts';

export type AlertView = ReturnType<typeof alertView>;

/** A task that waits to be replayed keeps its alerts in the state, but has no change now for them to be about. */
export function alertViews({ alerts, work, commit }: Task): AlertView[] {
  return (work || commit ? alerts : []).map(alertView);
}

export function alertView({ kind, path, text, level, reason, is_accepted: accepted }: Alert) {
  return { kind, path, text, level, reason, accepted };
}

interface Owners {
  tasks: readonly { key: string; address: string; alerts: readonly AlertView[] }[];
  deliveries: readonly { branch: string; alerts: readonly AlertView[] }[];
}

/** The alerts of all these branches and tasks, the gravest first. `task` is null for a branch's. */
export function alertsOf({ tasks, deliveries }: Owners) {
  const rank = ({ level }: AlertView) => alertLevel.options.indexOf(level);
  return [
    ...deliveries.flatMap(({ branch, alerts }) =>
      alerts.map((alert) => ({ ...alert, owner: `Branch ${branch}`, task: null })),
    ),
    ...tasks.flatMap(({ key, address, alerts }) =>
      alerts.map((alert) => ({ ...alert, owner: shortNameOf({ key, address }), task: { key, address } })),
    ),
  ].sort((a, b) => rank(a) - rank(b));
}

/** Its kind, level, acceptance, text and the implementer's reason, on one line. */
export function alertLine(alert: AlertView): string {
  return describeAlert({ ...alert, id: '', is_accepted: alert.accepted });
}

/** Whether it is of a level that klique does more about than show it. */
export function isGrave({ level }: AlertView): boolean {
  return level !== 'show';
}
