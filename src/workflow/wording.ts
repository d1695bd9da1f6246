import { oneLine } from '../text/printable.ts';
import { bullets, clip, count, indent, someOf } from '../text/words.ts';
import { labelOf, tasksOf } from './delivery/deliveries.ts';
import { isOpen, tasksInScope } from './queries.ts';
import type { CheckResult, Role, Run, Task } from './state.ts';

export const ROLE_NAMES: Record<Role, string> = {
  implementer: 'implementer',
  verifier: 'verifier',
  'spec-reviewer': 'spec reviewer',
  'quality-reviewer': 'quality reviewer',
  reviewer: 'reviewer',
  'final-reviewer': 'final reviewer',
};

export function nameOf(task: Pick<Task, 'address' | 'title'>): string {
  return `Task ${task.address}: ${task.title}`;
}

export function listed(heading: string, items: readonly string[], mark?: string): string {
  return items.length > 0 ? `${heading}:\n${bullets(items, mark)}` : '';
}

export function failures(failed: readonly CheckResult[]): string {
  return failed.map(({ command, ending }) => `${clip(oneLine(command), 80)} (${ending})`).join(', ');
}

export function checkList(checks: readonly CheckResult[]): string {
  const lines = checks.map(({ command, passed, ending, tail, log }) =>
    passed ? `✓ ${command}` : `✗ ${command} (${ending})\n${indent(`${tail}\nLog: ${log}`.trim(), '    ')}`,
  );
  return lines.join('\n');
}

export function announcement(task: Task): string {
  const facts = [task.group, task.summary && clip(oneLine(task.summary), 120).replace(/\.$/, '')].filter(Boolean);
  return `${nameOf(task)} — approved${facts.length > 0 ? ` (${facts.join(', ')})` : ''}. Committing.`;
}

export function closingLine(run: Run): string {
  const tasks = tasksInScope(run);
  const addresses = (list: Task[]) =>
    someOf(
      list.map(({ address }) => address),
      10,
    );
  const built = tasks.filter(({ commit }) => commit !== null);
  const rest = run.deliveries.filter((delivery) => tasksOf(run, delivery).some(isOpen)).map(labelOf);
  const skipped = tasks.filter((task) => task.skipped);
  const overridden = built.filter(({ overrides }) => overrides.length > 0);
  const implemented = `${count(built.length, 'task')} implemented`;
  const closed = tasks.filter((task) => task.closed_by === 'section' && !task.commit);
  const remark =
    (overridden.length > 0 ? ` Overridden by you: ${addresses(overridden)}.` : '') +
    (closed.length > 0 ? ` Not run, as tasks.json says completed: ${addresses(closed)}.` : '');
  const more = rest.length > 0 && run.only === null ? ` Still to come: ${someOf(rest, 10)}. klique run goes on.` : '';
  if (skipped.length > 0) return `${implemented}, ${skipped.length} skipped: ${addresses(skipped)}.${remark}${more}`;
  if (run.only === null)
    return more ? `${implemented}.${remark}${more}` : `All tasks complete. ${implemented}.${remark}`;
  const [task] = tasks;
  if (!task) return 'The task is no longer in the plan.';
  const isLast = task.commit && !run.tasks.some((other) => other.delivery === task.delivery && isOpen(other));
  return `Task ${task.address} is complete.${remark}${isLast ? ' It was the last on its branch; klique run delivers that.' : ''}`;
}
