import type { Task as PlanTask } from '../../plan/model.ts';
import { type OpenQuestion, openQuestions } from '../../workflow/queries.ts';
import type { Run, Task } from '../../workflow/state.ts';
import type { Project } from '../project.ts';
import type { InstanceView, TaskView } from './views.ts';

/** Something that a client can look into: a task, or an ad-hoc instance. */
export type Subject = TaskSubject | InstanceSubject;

export interface TaskSubject {
  kind: 'task';
  id: string;
  project: Project;
  plan: string;
  task: TaskView;
  /** Missing until the plan has been run with this task in it. */
  stored: { run: Run; task: Task } | undefined;
  /** Missing when the task is stale. */
  text: PlanTask | undefined;
}

export interface InstanceSubject {
  kind: 'instance';
  id: string;
  project: Project;
  instance: InstanceView;
}

export function instanceSubject(project: Project, instance: InstanceView): InstanceSubject {
  return { kind: 'instance', id: instance.id, project, instance };
}

/** Its screen and its files may change at any moment. */
export function isAtWork(subject: Subject): boolean {
  return subject.kind === 'task'
    ? subject.task.agent?.working === true
    : subject.instance.status === 'running' || subject.instance.busy !== null;
}

/** The open question of its run or its section, such as for the branch's name, that keeps a planned task from starting. */
export function questionBefore({ task, stored }: TaskSubject): string | undefined {
  if (!stored || task.phase !== 'planned' || task.under_way || task.blocked || task.skipped || task.stale)
    return undefined;
  const isBefore = ({ kind, task: own, delivery }: OpenQuestion) =>
    !own && (kind === 'start' || kind === 'changed' || delivery === task.delivery);
  return openQuestions(stored.run).find(isBefore)?.id;
}
