import { agentOf, checksOf, isActive, reviewersOf, tasksInScope } from './queries.ts';
import type { ActiveTask, Role, Run } from './state.ts';

/** Everything that the rest of the run would execute. The person has to have seen each. */
export function commandsOfRun(run: Run): string[] {
  const { setup, verify, verify_prompt: prompt } = run.settings;
  const roles: Role[] = ['implementer', ...reviewersOf(run)];
  const checks = tasksInScope(run).flatMap((task) => (task.phase === 'done' ? [] : task.checks));
  const { notify } = run.settings;
  const notifier = notify?.from_repo ? [notify.command] : [];
  const agents = roles.map((role) => agentOf(run, role).command);
  // A review that is under way goes on, even when the config no longer asks for it.
  const underWay = run.tasks.filter(isActive).flatMap((task) => commandsOfStep(run, task));
  return [
    ...new Set([...agents, ...setup, ...verify, ...(prompt ? [prompt] : []), ...checks, ...underWay, ...notifier]),
  ];
}

export function unapproved(run: Run, commands: readonly string[]): string[] {
  const approved = new Set(run.approved);
  return commands.filter((command) => !approved.has(command));
}

export function commandsOfStep(run: Run, task: ActiveTask): string[] {
  const { step } = task.work;
  const { setup, verify, verify_prompt: prompt } = run.settings;
  switch (step.kind) {
    case 'begin':
      return setup;
    case 'base_check':
      return verify;
    case 'check':
      return checksOf(run, task).map(({ command }) => command);
    case 'agent':
      return [agentOf(run, step.role).command, ...(step.role === 'verifier' && prompt ? [prompt] : [])];
    case 'gate':
    case 'commit':
    case 'discard':
      return [];
  }
}
