import { listPlans, planHere } from '../../client/plans.ts';
import { NO_PLAN_FOUND } from '../../client/views/views.ts';
import { groupLabel } from '../../plan/group-label.ts';
import { planJson } from '../../plan/json.ts';
import type { Task } from '../../plan/model.ts';
import { oneLine } from '../../text/printable.ts';
import { count, someOf } from '../../text/words.ts';
import { bold, dim, plain, print, printJson, yellow } from '../output.ts';

export async function list({ json }: { json?: boolean }): Promise<void> {
  const { plans: found, problems } = await listPlans();
  for (const problem of problems) process.stderr.write(`${plain(`Not listed: ${oneLine(problem)}`)}\n`);
  const plans = found.map(({ name, plan, modifiedMs }) => ({
    path: name,
    title: plan.title,
    tasks: plan.tasks.length,
    done: plan.tasks.filter(({ done }) => done).length,
    modified: new Date(modifiedMs).toISOString(),
  }));
  if (json) {
    printJson(plans, 2);
    return;
  }
  if (plans.length === 0) print(`${NO_PLAN_FOUND}\nTo have an agent write one: klique plan new "IDEA"`);
  const width = Math.max(...plans.map(({ path }) => path.length));
  const sizeOf = ({ tasks, done }: (typeof plans)[number]) => count(tasks, 'task') + (done > 0 ? `, ${done} done` : '');
  const sizeWidth = Math.max(9, ...plans.map((one) => sizeOf(one).length));
  for (const one of plans) {
    print(`${plain(`${one.path.padEnd(width)}  ${sizeOf(one).padEnd(sizeWidth)}`)}  ${dim(oneLine(one.title ?? ''))}`);
  }
}

export async function show(
  typed: string | undefined,
  { json, groups: byGroup }: { json?: boolean; groups?: boolean },
): Promise<void> {
  const { name, plan, folder } = (await planHere(typed, byGroup ? { unit: 'group', optional: false } : {})).file;
  if (json) {
    printJson({ ...planJson(plan), ...(folder && { folder }) }, 2);
    return;
  }
  print(bold(plan.title ?? name));
  if (plan.goal) print(plain(`Goal: ${plan.goal}`));
  if (folder) print(plain(`Its paths and checks are taken from ${folder}/.`));
  const isItemList = plan.tasks.some(({ boxes, text }) => boxes && !text.startsWith('#'));
  plan.tasks.forEach((task, index) => {
    const group = task.group === null ? undefined : plan.groups[task.group];
    if (index === 0 || task.group !== plan.tasks[index - 1]?.group) print(group ? `\n${bold(groupLabel(group))}` : '');
    print(renderTask(task, isItemList));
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
  if (plan.optionalLeftOut) print(plain(`Left out: ${count(plan.optionalLeftOut, 'optional item')}.`));
  if (isItemList && !byGroup)
    print(dim("A run builds a checklist's items a group at a time. --groups shows those tasks."));
  for (const { line, message } of plan.warnings) print(yellow(`${name}:${line}: ${message}`));
}

function renderTask(task: Task, isItem: boolean): string {
  const details = [
    ...(task.files.length > 0
      ? [
          `files: ${someOf(
            task.files.map(({ path }) => path),
            6,
          )}`,
        ]
      : []),
    ...(task.dependsOn.length > 0 ? [`after: ${someOf(task.dependsOn, 12)}`] : []),
    ...task.checks.map((command) => `check: ${command}`),
    ...(task.checks.length === 0 && !isItem ? ['no checks'] : []),
    ...task.leftOut.map(({ command, reason }) => `not a check (${reason}): ${command}`),
  ];
  const marks = `${task.optional ? ' (optional)' : ''}${task.done ? ' (marked done)' : ''}`;
  const heading = plain(`  Task ${task.address}: ${oneLine(task.title)}${marks}`);
  return [heading, ...details.map((detail) => dim(`      ${oneLine(detail)}`))].join('\n');
}
