import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import { activeIn, isConcurrent, vacantSlot } from '../parallel/ahead.ts';
import { isActive, isHeld } from '../queries.ts';
import { unsettledQuestion } from '../questions/task.ts';
import type { ParentWork, Task } from '../state.ts';

export function begin(change: Change, task: Task, on: ParentWork | null = null): void {
  const { run } = change;
  const delivery = deliveryOf(run, task);
  // A fix takes in the remote's commits, which only the delivery's own worktree can.
  const isBeside = activeIn(run, delivery).length > 0 || (isConcurrent(run) && task.extra?.kind !== 'fix');
  task.started_at = (task.carried && task.started_at) || change.at;
  task.work = {
    step: { kind: 'begin', op: change.newOp() },
    question: null,
    halt: null,
    ...(isBeside ? vacantSlot(run, task) : { slot: null, worktree: delivery.worktree }),
    base: null,
    on,
    is_current: false,
    replayed: null,
    owes_approval: false,
    may_have_landed: false,
    snapshot: null,
    checks: [],
    reviews: [],
    passed: [],
    waived: [],
    standing: 'open',
    feedback: null,
    fix_rounds: 0,
    rechecks: 0,
    amendments: [],
    // The CLIs keep a conversation with its folder.
    session: run.settings.context === 'pr' && !isBeside ? delivery.session : null,
    seat: 'own',
    counted: 0,
    fix_summary: null,
    has_new_text: false,
  };
  if (isActive(task) && isHeld(task)) change.ask(task, unsettledQuestion(task));
}
