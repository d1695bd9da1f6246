import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import { activeIn, isConcurrent, vacantSlot } from '../parallel/ahead.ts';
import { isActive, isUnsettled } from '../queries.ts';
import { unsettledQuestion } from '../questions/task.ts';
import { blank } from '../schemas.ts';
import { work } from '../state/work.ts';
import type { ParentWork, Task } from '../state.ts';

export function begin(change: Change, task: Task, on: ParentWork | null = null): void {
  const { run } = change;
  const delivery = deliveryOf(run, task);
  // A fix takes in the remote's commits, which only the delivery's own worktree can.
  const isBeside = activeIn(run, delivery).length > 0 || (isConcurrent(run) && task.extra?.kind !== 'fix');
  task.started_at = (task.carried && task.started_at) || change.at;
  task.work = {
    ...blank(work),
    ...(isBeside ? vacantSlot(run, task) : { worktree: delivery.worktree }),
    step: { kind: 'begin', op: change.newOp() },
    on,
    standing: 'open',
    seat: 'own',
    // The CLIs keep a conversation with its folder.
    session: run.settings.context === 'pr' && !isBeside ? delivery.session : null,
  };
  if (isActive(task) && isUnsettled(task)) change.ask(task, unsettledQuestion(task));
}
