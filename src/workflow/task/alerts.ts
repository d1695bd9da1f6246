import type { Change } from '../change.ts';
import { alertKind } from '../state/alerts.ts';
import type { ActiveTask, Alert, AlertKind, AlertLevel, Run, Settings, Sign, Task } from '../state.ts';

/** What follows from the signs that an inspection found: which are shown, which go back, and which stop the task. */

const DEFAULT_LEVELS: Record<AlertKind, AlertLevel> = {
  secret: 'stop',
  artefact: 'stop',
  protected: 'stop',
  tests_weakened: 'back',
  no_tests: 'back',
  proves_nothing: 'show',
  flaky: 'show',
  outside_task: 'show',
};

const GRAVITY = { stop: 3, back: 2, show: 1, off: 0 };

/** An implementer that answers each alert with another cannot keep a task going round. */
const MAX_ALERT_ROUNDS = 3;

export function levelOf(levels: Settings['alerts'], kind: AlertKind): AlertLevel | 'off' {
  return levels[kind] ?? DEFAULT_LEVELS[kind];
}

/** The kinds that `after` takes less seriously than `before`. */
export function loweredKinds(before: Settings['alerts'], after: Settings['alerts']): AlertKind[] {
  return alertKind.options.filter((kind) => GRAVITY[levelOf(after, kind)] < GRAVITY[levelOf(before, kind)]);
}

export function inspectionSettings({ settings }: Run): string {
  return JSON.stringify([settings.alerts, settings.protected_paths]);
}

/** The gravest come first. */
export function alertsFrom({ settings }: Run, task: Task, signs: readonly Sign[]): Alert[] {
  const alerts = signs.flatMap(({ kind, path, text, id, is_minor: isMinor }): Alert[] => {
    const level = levelOf(settings.alerts, kind);
    if (level === 'off') return [];
    const reason = sendingOf(task, { kind, path })?.reason ?? null;
    const isAccepted = task.alert_memory?.accepted.includes(id) ?? false;
    return [{ kind, path, text, id, level: isMinor ? 'show' : level, reason, is_accepted: isAccepted }];
  });
  return alerts.sort((a, b) => GRAVITY[b.level] - GRAVITY[a.level]);
}

/** Those that the person has to answer before the commit. */
export function stopping(alerts: readonly Alert[]): Alert[] {
  return alerts.filter(({ level, is_accepted: isAccepted }) => level === 'stop' && !isAccepted);
}

export function hasAlertsToSend(task: Task): boolean {
  return (task.alert_memory?.rounds ?? 0) < MAX_ALERT_ROUNDS && unsent(task).length > 0;
}

/** Takes the alerts that the implementer has yet to be sent, and records that it now is. */
export function takeAlertsToSend(change: Change, task: ActiveTask): Alert[] {
  if (!hasAlertsToSend(task)) return [];
  const [due, memory] = [unsent(task), memoryOf(task)];
  memory.rounds++;
  for (const { kind, path } of due)
    if (!sendingOf(task, { kind, path })) memory.sent_back.push({ kind, path, reason: null });
  change.record(task, { kind: 'alerted', alerts: due, goes_back: true });
  return due.map((alert) => ({ ...alert }));
}

/** What the implementer says after a round of alerts is its reason for any that stay. */
export function keepReason(task: ActiveTask, reason: string): void {
  const { feedback } = task.work;
  if (feedback?.kind !== 'alerts' || !reason) return;
  for (const sending of feedback.alerts.flatMap((alert) => sendingOf(task, alert) ?? [])) sending.reason = reason;
}

export function acceptAlerts(task: Task): void {
  for (const alert of stopping(task.alerts)) {
    alert.is_accepted = true;
    memoryOf(task).accepted.push(alert.id);
  }
}

function unsent(task: Task): Alert[] {
  return task.alerts.filter((alert) => alert.level !== 'show' && !alert.is_accepted && !sendingOf(task, alert));
}

function sendingOf({ alert_memory: memory }: Task, { kind, path }: Pick<Alert, 'kind' | 'path'>) {
  return memory?.sent_back.find((sent) => sent.kind === kind && sent.path === path);
}

function memoryOf(task: Task): NonNullable<Task['alert_memory']> {
  task.alert_memory ??= { sent_back: [], rounds: 0, accepted: [] };
  return task.alert_memory;
}
