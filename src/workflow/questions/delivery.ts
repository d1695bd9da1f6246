import { destinationOf, tasksOf, tasksToTellOf } from '../delivery/deliveries.ts';
import { deliveriesToCome } from '../delivery/due.ts';
import { failingFresh } from '../delivery/fresh-check-due.ts';
import { baseOf, isOpen } from '../queries.ts';
import type { Asking, Delivery, Run } from '../state.ts';

export function branchQuestion(run: Run, delivery: Delivery): Asking {
  const [base, tasks] = [baseOf(run, delivery).name, tasksOf(run, delivery).filter(isOpen)];
  return { kind: 'branch', of: delivery, problem: delivery.name_problem, base, task_count: tasks.length };
}

export function afterPrQuestion(run: Run, delivery: Delivery): Asking {
  const rest = deliveriesToCome(run).map(({ section, branch }) => section ?? branch);
  return { kind: 'after_pr', of: delivery, pr: delivery.pr, to_come: rest };
}

export function finishQuestion(run: Run, delivery: Delivery): Asking {
  const tasks = tasksToTellOf(run, delivery);
  return {
    kind: 'finish',
    plan: run.name,
    branch: delivery.branch,
    base: run.base.name,
    built: tasks.filter(({ commit }) => commit).length,
    skipped: tasks.filter(({ skipped }) => skipped),
    overridden: tasks.filter(({ overrides }) => overrides.length > 0),
    alerted: tasks.filter(({ alerts }) => alerts.length > 0),
    unverified: tasks.filter(({ unverified }) => unverified.length > 0),
    failing: failingFresh(delivery),
    notes: delivery.final_review?.notes ?? [],
    destination: destinationOf(run),
    remarks: run.remarks.filter((remark) => typeof remark !== 'string'),
  };
}
