import { listPlans, showPlan } from '../../api/plans.ts';
import { groupLabel } from '../../plan/group-label.ts';
import { planJson } from '../../plan/json.ts';
import type { Task } from '../../plan/model.ts';
import { oneLine } from '../../text/printable.ts';
import { count, someOf } from '../../text/words.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';

export async function list({ json }: { json?: boolean }): Promise<void> {
  const plans = (await listPlans()).map(({ name, plan, modifiedMs }) => ({
    path: name,
    title: plan.title,
    tasks: plan.tasks.length,
    modified: new Date(modifiedMs).toISOString(),
  }));
  if (json) {
    printJson(plans, 2);
    return;
  }
  if (plans.length === 0) print(plain('There is no plan with tasks in docs/plans/.'));
  const width = Math.max(...plans.map(({ path }) => path.length));
  for (const { path, title, tasks } of plans) {
    print(`${plain(`${path.padEnd(width)}  ${count(tasks, 'task').padEnd(9)}`)}  ${dim(oneLine(title ?? ''))}`);
  }
}

export async function show(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { name, plan } = await showPlan(typed);
  if (json) {
    printJson(planJson(plan), 2);
    return;
  }
  print(bold(plan.title ?? name));
  if (plan.goal) print(plain(`Goal: ${plan.goal}`));
  plan.tasks.forEach((task, index) => {
    const group = task.group === null ? undefined : plan.groups[task.group];
    if (index === 0 || task.group !== plan.tasks[index - 1]?.group) print(group ? `\n${bold(groupLabel(group))}` : '');
    print(renderTask(task));
  });
  const kinds = [...new Set(plan.groups.map(({ kind }) => kind))];
  const groups = kinds.map((kind) =>
    count(plan.groups.filter((group) => group.kind === kind).length, kind === 'pr' ? 'PR' : kind),
  );
  print(
    plain(
      plan.tasks.length > 0 ? `\n${[...groups, count(plan.tasks.length, 'task')].join(', ')}` : `${name} has no tasks.`,
    ),
  );
  for (const { line, message } of plan.warnings) print(yellow(`${name}:${line}: ${message}`));
}

function renderTask(task: Task): string {
  const details = [
    ...(task.files.length > 0
      ? [
          `files: ${someOf(
            task.files.map(({ path }) => path),
            6,
          )}`,
        ]
      : []),
    ...(task.checks.length > 0 ? task.checks.map((command) => `check: ${command}`) : ['no checks']),
    ...task.leftOut.map(({ command, reason }) => `not a check (${reason}): ${command}`),
  ];
  const heading = plain(`  Task ${task.address}: ${oneLine(task.title)}${task.done ? ' (marked done)' : ''}`);
  return [heading, ...details.map((detail) => dim(`      ${oneLine(detail)}`))].join('\n');
}
