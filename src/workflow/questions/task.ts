import type { ActiveTask, Asking, Feedback, Role, Task, Trouble } from '../state.ts';
import { overridesOf } from '../task/overrides.ts';

export function unsettledQuestion({ hold: reason }: Task): Asking {
  return { kind: 'blocked', cause: { kind: 'plan', reason } };
}

export function troubleQuestion(role: Role, trouble: Trouble): Asking {
  return { kind: 'blocked', cause: { kind: 'agent', role, trouble } };
}

export function fixLimitQuestion({ work }: ActiveTask, feedback: Feedback): Asking {
  return { kind: 'fix_limit', rounds: work.fix_rounds, feedback };
}

export function gateQuestion(task: ActiveTask, isCommitted = false): Asking {
  const { group, summary, unverified, work } = task;
  return {
    kind: 'task_gate',
    is_committed: isCommitted,
    group,
    summary,
    fix_summary: work.fix_summary,
    files: work.snapshot?.files ?? [],
    file_count: work.snapshot?.file_count ?? 0,
    checks: work.checks,
    approved_by: work.passed,
    overrides: overridesOf(task),
    unverified,
    notes: [...new Set(work.reviews.flatMap(({ notes }) => notes))],
  };
}
