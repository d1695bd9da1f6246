import type { ActiveTask, Asking, Task } from '../state.ts';
import { notesOf } from '../task/notes.ts';
import { overridesOf } from '../task/overrides.ts';

export function unsettledQuestion({ hold: reason }: Task): Asking {
  return { kind: 'blocked', cause: { kind: 'plan', reason } };
}

export function gateQuestion(task: ActiveTask, isCommitted = false): Asking {
  const { group, summary, unverified, work } = task;
  return {
    kind: 'task_gate',
    is_committed: isCommitted,
    alerts: task.alerts,
    group,
    summary,
    fix_summary: work.fix_summary,
    files: work.snapshot?.files ?? [],
    file_count: work.snapshot?.file_count ?? 0,
    checks: work.checks,
    approved_by: work.passed,
    overrides: overridesOf(task),
    unverified,
    notes: notesOf(task, work.reviews).map(({ by, text }) =>
      by === 'implementer' ? `From the implementer: ${text}` : text,
    ),
  };
}
