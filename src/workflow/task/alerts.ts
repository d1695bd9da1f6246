import type { Change } from '../change.ts';
import { alertKind } from '../state/alerts.ts';
import type { ActiveTask, Alert, AlertKind, AlertLevel, Delivery, Run, Settings, Sign, Task } from '../state.ts';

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

type Subject = Pick<Alert, 'kind' | 'path'>;
type Identity = Pick<Alert, 'kind' | 'path' | 'id'>;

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
    const reason = sendingOf(task, { kind, path, id })?.reason ?? null;
    const isAccepted = task.alert_memory?.accepted.includes(id) ?? false;
    return [{ kind, path, text, id, level: isMinor ? 'show' : level, reason, is_accepted: isAccepted }];
  });
  return alerts.sort((a, b) => GRAVITY[b.level] - GRAVITY[a.level]);
}

/** Gives the task the alerts of its newest inspection. */
export function takeSigns(run: Run, task: Task, signs: readonly Sign[]): void {
  const { to = [], reason = null } = task.alert_memory?.answer ?? {};
  const alerts = alertsFrom(run, task, signs);
  // The round that answers an alert may change it a little. What takes its place then has that answer too.
  for (const answered of to.filter(({ id }) => !alerts.some((alert) => alert.id === id))) {
    const successor = alerts.find((alert) => isSameSubject(alert, answered) && isUnsent(task, alert));
    if (successor) noteSent(task, successor, reason);
  }
  if (task.alert_memory) task.alert_memory.answer = null;
  task.alerts = alertsFrom(run, task, signs);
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
  const due = unsent(task);
  memoryOf(task).rounds++;
  for (const alert of due) noteSent(task, alert, null);
  change.record(task, { kind: 'alerted', alerts: due, goes_back: true });
  return due.map((alert) => ({ ...alert }));
}

/** What the implementer says after a round of alerts is its reason for any that stay. */
export function keepReason(task: ActiveTask, reason: string): void {
  const { feedback } = task.work;
  if (feedback?.kind !== 'alerts') return;
  const memory = memoryOf(task);
  const to = feedback.alerts.flatMap(({ kind, path, id }) => (memory.accepted.includes(id) ? [] : { kind, path, id }));
  memory.answer = { to, reason: reason || null };
  for (const alert of to) noteSent(task, alert, reason || null);
}

export function acceptAlerts(task: Task): void {
  for (const alert of stopping(task.alerts)) {
    alert.is_accepted = true;
    memoryOf(task).accepted.push(alert.id);
  }
}

export function acceptOnBranch(delivery: Delivery, alerts: readonly Alert[]): void {
  delivery.accepted_secrets.push(...alerts.map(({ id }) => id));
  delivery.alerts.push(...alerts.map((alert) => ({ ...alert, is_accepted: true })));
}

function unsent(task: Task): Alert[] {
  return task.alerts.filter((alert) => isUnsent(task, alert));
}

function isUnsent(task: Task, alert: Alert): boolean {
  return alert.level !== 'show' && !alert.is_accepted && !sendingOf(task, alert);
}

function noteSent(task: Task, { kind, path, id }: Identity, reason: string | null): void {
  const sending = sendingOf(task, { kind, path, id });
  if (sending) sending.reason = reason ?? sending.reason;
  else memoryOf(task).sent_back.push({ kind, path, id, reason });
}

function sendingOf({ alert_memory: memory }: Task, alert: Identity) {
  return memory?.sent_back.find((sent) => isSameSubject(sent, alert) && (sent.id === null || sent.id === alert.id));
}

function isSameSubject(one: Subject, other: Subject): boolean {
  return one.kind === other.kind && one.path === other.path;
}

function memoryOf(task: Task): NonNullable<Task['alert_memory']> {
  task.alert_memory ??= { sent_back: [], answer: null, rounds: 0, accepted: [] };
  return task.alert_memory;
}
