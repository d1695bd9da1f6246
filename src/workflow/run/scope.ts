import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { ancestorsOf, findDelivery, labelOf, tasksOf } from '../delivery/deliveries.ts';
import { blockers, blockersInOrder } from '../parallel/waiting.ts';
import { findTask, isOpen, nameOf } from '../queries.ts';
import type { Run } from '../state.ts';

/** `--task` and `--pr`. Each refuses what cannot run yet. */

export function limitToTask(run: Run, address: string): void {
  const task = findTask(run, address);
  const before = blockersInOrder(run).get(task.key);
  if (before) {
    const blocker = blockers(run).get(task.key);
    const problem = blocker
      ? `is blocked by ${nameOf(blocker)}, which is not done`
      : `cannot run alone before ${nameOf(before)}, since commits land in plan order`;
    throw new KliqueError(`Task ${task.address} ${problem}.`, 'Run that one first, or leave out --task.');
  }
  if (task.stale) throw new KliqueError(`Task ${task.address} is no longer in the plan.`, '');
  if (task.skipped) {
    const cure = `Bring it back with: klique task reset ${task.address} --plan ${shellQuote(run.name)}`;
    throw new KliqueError(`Task ${task.address} was skipped.`, cure);
  }
  const other = run.tasks.find((candidate) => candidate.work && candidate.key !== task.key);
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --task to follow it.');
  run.only = task.key;
}

export function limitToSection(run: Run, typed: string): void {
  const delivery = findDelivery(run, typed);
  if (delivery.section === null) throw new KliqueError(`${run.name} has no "## PR N:" sections.`, 'Leave out --pr.');
  const blocker = ancestorsOf(run, delivery).find((other) => tasksOf(run, other).some(isOpen));
  if (blocker) {
    const cure = 'Run that one first. If it is done, set its status in tasks.json to "completed".';
    throw new KliqueError(`${labelOf(delivery)} is blocked by ${blocker.section}, which is not done.`, cure);
  }
  const other = run.tasks.find((task) => task.work && task.delivery !== delivery.id);
  if (other) throw new KliqueError(`${nameOf(other)} is under way.`, 'Leave out --pr to follow it.');
  run.only_pr = delivery.id;
}
