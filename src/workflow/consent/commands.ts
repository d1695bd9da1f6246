import { destinationOf } from '../delivery/deliveries.ts';
import { deliveriesInScope, getsFinalReview, getsPushed } from '../delivery/due.ts';
import { tasksToReplay } from '../delivery/replaying.ts';
import { isActive, isMaintenanceOnly, isOpen, tasksInScope } from '../queries.ts';
import { match } from '../state/unions.ts';
import type { ActiveTask, Job, Role, Run } from '../state.ts';
import { checksOf } from '../task/checks.ts';
import { agentOf, agentsOf, allReviewers } from '../task/roles.ts';
import { hasSomethingToWatch } from '../watch/watching.ts';

/** Everything that the rest of the run would execute. The person has to have seen each. */
export function commandsOfRun(run: Run): string[] {
  const { setup, format, verify, verify_delivery: slow, verify_prompt: prompt, notify } = run.settings;
  const isMaintenance = isMaintenanceOnly(run);
  const fixes = run.tasks.filter((task) => task.extra && isOpen(task));
  const replayed = run.deliveries.flatMap((delivery) => tasksToReplay(run, delivery));
  const tasks = [...(isMaintenance ? [] : tasksInScope(run)), ...fixes, ...replayed].filter(
    (task) => task.phase !== 'done',
  );
  const deliveries = [
    ...(isMaintenance ? [] : deliveriesInScope(run)),
    ...run.deliveries.filter(({ errand, replaying }) => errand || replaying),
  ];
  const roles = isMaintenance && tasks.length === 0 && !run.watch ? [] : rolesOf(run);
  return [
    ...new Set([
      ...roles.flatMap((role) => agentsOf(run, role).map(({ command }) => command)),
      ...setup,
      ...format,
      ...verify,
      ...slow,
      ...(prompt && roles.length > 0 ? [prompt] : []),
      ...tasks.flatMap((task) => task.checks),
      // A review that is under way goes on, even when the config no longer asks for it.
      ...run.tasks.filter(isActive).flatMap((task) => commandsOfStep(run, task)),
      ...(hasSomethingToWatch(run) || deliveries.some((delivery) => getsPushed(run, delivery))
        ? pushCommands(run)
        : []),
      ...(run.job ? commandsOfJob(run, run.job) : []),
      ...(notify?.from_repo ? [notify.command] : []),
    ]),
  ];
}

export function rolesOf(run: Run): Role[] {
  const hasFinal = deliveriesInScope(run).some((delivery) => getsFinalReview(run, delivery));
  return [
    ...(run.review ? [] : (['implementer'] as const)),
    ...allReviewers(run, tasksInScope(run).filter(isOpen)),
    ...(hasFinal ? (['final-reviewer'] as const) : []),
  ];
}

export function pushCommands(run: Run): string[] {
  const destination = destinationOf(run);
  if (!destination) return [];
  const { remote, pr_remote: other, forge_url: url, command } = destination;
  // One line holds every address, so that a change of any of them, or a change back, is asked about again.
  const where = (other ? ` on ${other}` : '') + (url ? ` at ${url}` : '');
  return [`git push ${remote}${where && `, for a pull request${where}`}`, ...(command ? [command] : [])];
}

export function agreeTo(run: Run, commands: readonly string[]): void {
  run.approved.push(...unapproved(run, commands));
}

export function approveCommands(run: Run): void {
  agreeTo(run, commandsOfRun(run));
  if (run.watch) run.watch.is_agreed = true;
  run.confirmed ||= !isMaintenanceOnly(run);
  run.question = null;
}

export function commandsOfJob(run: Run, { kind }: Job): string[] {
  const { setup, verify, verify_delivery: slow } = run.settings;
  const checking = [...setup, ...verify, ...slow];
  if (kind === 'publish') return [...checking, ...pushCommands(run)];
  return kind === 'merge' || kind === 'fresh_check' ? checking : [];
}

export function unapproved(run: Run, commands: readonly string[]): string[] {
  const approved = new Set(run.approved);
  return commands.filter((command) => !approved.has(command));
}

export function commandsOfStep(run: Run, task: ActiveTask): string[] {
  const { step } = task.work;
  const { setup, format, verify, verify_prompt: prompt } = run.settings;
  const none = () => [];
  return match(step, {
    begin: () => setup,
    base_check: () => (task.extra ? task.checks : verify),
    check: () => [...format, ...checksOf(run, task).map(({ command }) => command)],
    agent: ({ role, seat, second }) => [
      agentOf(run, role, seat).command,
      ...(second ? [agentOf(run, second.role).command] : []),
      ...(role === 'verifier' && prompt ? [prompt] : []),
    ],
    gate: none,
    queue: none,
    wait: none,
    replay: none,
    commit: none,
    discard: none,
  });
}
