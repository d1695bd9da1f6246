import { KliqueError } from '../../errors.ts';
import { findTask, isActive } from '../../workflow/queries.ts';
import { findInstance } from '../actions/instances.ts';
import type { Project } from '../project.ts';
import { instanceSubject, type Subject } from './subject.ts';
import { taskViews } from './views.ts';

/** What a command means by a name: a task, else an instance. With no name, the task under way or the last one committed. */
export function findSubject(project: Project, name: string | undefined, typedPlan: string | undefined): Subject {
  const instance = name !== undefined && typedPlan === undefined && findInstance(project, name);
  const isTask = () => project.runs().some(({ run }) => run.tasks.some(({ address }) => address === name));
  if (instance && !isTask()) return instanceSubject(project, instance);
  const { plan, run } = project.pickRun(typedPlan);
  const active = run.tasks.filter(isActive);
  if (name === undefined && active.length > 1) {
    const addresses = active.map(({ address }) => address).join(', ');
    throw new KliqueError(`Several tasks are under way: ${addresses}.`, 'Add the one that you mean to the command.');
  }
  const task = name === undefined ? (active[0] ?? run.tasks.findLast(({ commit }) => commit)) : findTask(run, name);
  const view = taskViews(run.tasks, run).find(({ key }) => key === task?.key);
  if (!task || !view) throw new KliqueError('No task has been started.', 'klique status shows where things stand.', 1);
  return { kind: 'task', id: task.key, project, plan, task: view, stored: { run, task }, text: undefined };
}
