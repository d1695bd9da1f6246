import type { Plan, Task as PlanTask } from '../plan/model.ts';
import { blankTask } from '../plan/model.ts';
import { oneLine } from '../text/printable.ts';
import { bullets, clip, indent, paragraphs } from '../text/words.ts';
import { describeAssignment, describeOverride } from '../wording/terms.ts';
import { deliveryOf, tasksToTellOf } from '../workflow/delivery/deliveries.ts';
import { isOnlySlow } from '../workflow/delivery/fresh-check-due.ts';
import { nameOf } from '../workflow/queries.ts';
import type { Run, Task } from '../workflow/state.ts';
import { reviewersOf } from '../workflow/task/roles.ts';

const MAX_CLOSING = 6000;

/** A task that is not in the plan, in the shape of one that is. */
export function extraPlanTask(run: Run, task: Task, plan: Plan): PlanTask {
  const { id, address, title, checks, extra } = task;
  const text = extra?.assignment ? describeAssignment(extra.assignment) : wholeDelivery(run, task, plan);
  const commitMessage = messageOf(task);
  return { ...blankTask({ id, address, title, text, line: 0, group: null, done: false }), checks, commitMessage };
}

function messageOf({ extra }: Task): string {
  if (extra?.assignment?.kind === 'fresh_check' && isOnlySlow(extra.assignment)) return 'fix: pass the slow checks';
  if (extra?.from) return 'fix: pass the checks in a fresh clone';
  return extra?.assignment?.kind === 'fix' ? 'fix: address feedback' : 'fix: address the final review';
}

function wholeDelivery(run: Run, review: Task, plan: Plan): string {
  const delivery = deliveryOf(run, review);
  const lines = tasksToTellOf(run, delivery)
    .filter((task) => !task.extra || (task.commit && gapsOf(run, task)))
    .map((task) => {
      const acceptance = plan.tasks.find(({ address }) => address === task.address)?.acceptance ?? [];
      const state = task.skipped
        ? ' (the person skipped it, so its work is rightly missing)'
        : task.commit
          ? gapsOf(run, task)
          : ' (done before this branch)';
      return [oneLine(nameOf(task)) + state, indent(bullets(acceptance))].filter(Boolean).join('\n');
    });
  const closing = plan.closing.trim();
  return paragraphs(
    plan.goal && `**Goal:** ${plan.goal}`,
    delivery.section &&
      `This branch is only ${delivery.section}. What the plan leaves to its other sections is not missing here.`,
    `Its tasks, with their acceptance criteria:\n${bullets(lines)}`,
    closing && `The plan closes with this:\n\n${indent(clip(closing, MAX_CLOSING), '> ')}`,
  );
}

/** What a committed task lacks of its checks and reviews, in brackets. Empty if it had them all. */
function gapsOf(run: Run, task: Task): string {
  const gaps = [
    ...task.overrides.map((override) => `overridden: ${oneLine(describeOverride(override))}`),
    task.last_verify_result === 'no checks' && 'it had no check',
    reviewersOf(run, task).length === 0 && 'it had no review',
  ].filter(Boolean);
  return gaps.length > 0 ? ` (${gaps.join('; ')})` : '';
}
