import { type FileFinding, NO_PLAN_FOUND, type PlanReading } from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { oneLine } from '../../text/printable.ts';
import { count, someOf } from '../../text/words.ts';
import { renderGraph } from '../graph.ts';
import { bold, dim, plain, print, printJson, red, yellow } from '../output.ts';

export async function list({ json }: { json?: boolean }): Promise<void> {
  const { plans, problems } = await client.listPlans();
  for (const problem of problems) process.stderr.write(`${plain(`Not listed: ${oneLine(problem)}`)}\n`);
  if (json) return printJson(plans, 2);
  if (plans.length === 0) print(`${NO_PLAN_FOUND}\nTo have an agent write one: klique plan new "IDEA"`);
  const width = Math.max(...plans.map(({ path }) => path.length));
  const sizeOf = ({ tasks, done }: (typeof plans)[number]) => count(tasks, 'task') + (done > 0 ? `, ${done} done` : '');
  const sizeWidth = Math.max(9, ...plans.map((one) => sizeOf(one).length));
  const firstShared = plans.find(({ shared }) => shared);
  for (const one of plans) {
    if (one === firstShared)
      print(`${one === plans[0] ? '' : '\n'}${bold('Shared by all your projects, and run only by name:')}`);
    print(`${plain(`${one.path.padEnd(width)}  ${sizeOf(one).padEnd(sizeWidth)}`)}  ${dim(oneLine(one.title ?? ''))}`);
  }
}

export async function show(typed: string | undefined, options: { json?: boolean; groups?: boolean }): Promise<void> {
  const { json, groups: byGroup = false } = options;
  const { name, plan, groupLabels, isItemList, optionalLeftOut } = await client.readPlan(typed, byGroup);
  if (json) return printJson(plan, 2);
  print(bold(plan.title ?? name));
  if (plan.goal) print(plain(`Goal: ${plan.goal}`));
  if (plan.folder) print(plain(`Its paths and checks are taken from ${plan.folder}/.`));
  plan.tasks.forEach((task, index) => {
    const label = task.group === null ? undefined : groupLabels[task.group];
    if (index === 0 || task.group !== plan.tasks[index - 1]?.group)
      print(label === undefined ? '' : `\n${bold(label)}`);
    print(renderTask(task, isItemList));
  });
  const graph = renderGraph(plan.tasks, plan.groups.filter(({ kind }) => kind === 'pr').length);
  if (graph) print(`\n${graph}`);
  const kinds = [...new Set(plan.groups.map(({ kind }) => kind))];
  const groups = kinds.map((kind) =>
    count(plan.groups.filter((group) => group.kind === kind).length, kind === 'pr' ? 'PR' : kind),
  );
  if (plan.tasks.length === 0) print(plain(`${name} has no tasks.`));
  else print(plain(`\n${[...groups, count(plan.tasks.length, 'task')].join(', ')}`));
  if (optionalLeftOut) print(plain(`Left out: ${count(optionalLeftOut, 'optional item')}.`));
  if (isItemList && !byGroup)
    print(dim("A run builds a checklist's items a group at a time. --groups shows those tasks."));
  for (const { line, message } of plan.warnings) print(yellow(`${name}:${line}: ${message}`));
}

function renderTask(task: PlanReading['plan']['tasks'][number], isItem: boolean): string {
  const paths = task.files.map(({ path }) => path);
  const details = [
    ...(paths.length > 0 ? [`files: ${someOf(paths, 6)}`] : []),
    ...(task.depends_on.length > 0 ? [`after: ${someOf(task.depends_on, 12)}`] : []),
    ...task.checks.map((command) => `check: ${command}`),
    ...(task.checks.length === 0 && !isItem ? ['no checks'] : []),
    ...task.left_out.map(({ command, reason }) => `not a check (${reason}): ${command}`),
  ];
  const done = task.done_because ? ` (taken as done: ${oneLine(task.done_because)})` : ' (marked done)';
  const marks = `${task.optional ? ' (optional)' : ''}${task.done ? done : ''}`;
  const heading = plain(`  Task ${task.address}: ${oneLine(task.title)}${marks}`);
  return [heading, ...details.map((detail) => dim(`      ${oneLine(detail)}`))].join('\n');
}

/** Warnings alone leave the exit status at 0, since such a plan runs as written. */
export async function check(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { name, findings } = await client.checkPlan(typed);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const warnings = findings.length - errors;
  if (errors > 0) process.exitCode = 2;
  if (json) return printJson({ plan: name, errors, warnings, findings }, 2);
  for (const finding of findings) print(renderFinding(finding));
  if (findings.length === 0) print(plain(`${name} is in order.`));
  else print(`\n${count(errors, 'error')}, ${count(warnings, 'warning')}`);
}

export function renderFinding({ file, line, severity, message, cure }: FileFinding): string {
  const label = (severity === 'error' ? red : yellow)(severity);
  return `${oneLine(file)}:${line}: ${label}: ${oneLine(message)}\n${dim(`  ${oneLine(cure)}`)}`;
}
