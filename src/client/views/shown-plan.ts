import { existsSync } from 'node:fs';
import { messageOf } from '../../errors.ts';
import type { Plan } from '../../plan/model.ts';
import { configPaths, loadConfig } from '../../project/config/load.ts';
import { movedPlan } from '../../project/plans/discovery.ts';
import { loadCopy, loadPlan, requireTasks } from '../../project/plans/load.ts';
import { planName } from '../../project/plans/name.ts';
import { outlineOf } from '../../project/plans/outline.ts';
import { planContext, trackedDeliveriesOf } from '../../project/plans/reading.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json.ts';
import { stampOf } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import { dueInPlan } from '../../workflow/delivery/due.ts';
import type { OutlineDelivery, OutlineTask } from '../../workflow/events.ts';
import { isBusy } from '../../workflow/next.ts';
import { deliveryIdsOf, mergeTasks } from '../../workflow/run/reconcile.ts';
import type { Run } from '../../workflow/state.ts';
import type { Project } from '../project.ts';
import { progressOf } from './labels.ts';
import type { TaskSubject } from './subject.ts';
import { deliveryViews, type TaskView, taskViews } from './views.ts';

export type PlanView = ReturnType<ShownPlan['view']>;

/** The plan that a screen shows: its file as it is now, with the progress of its run, if it has one. */
export class ShownPlan {
  /** Why the file or the config cannot be read. The last good reading stays. */
  problem: string | null = null;
  /** The file has been removed or renamed, and no run keeps a copy. */
  isGone = false;
  private stamp = '';
  private watched: string[];
  private plan: Plan | undefined;
  private outline: OutlineTask[] | undefined;
  private deliveries: OutlineDelivery[] = [];
  private run: Run | undefined;

  constructor(
    private readonly project: Project,
    readonly path: string,
  ) {
    this.watched = [path];
  }

  /** Returns whether the file or a config has changed. */
  reread(): boolean {
    const { home, repo, stored } = this.project;
    // A checklist is shown in the units in which its run takes it.
    const { items, optional, folder } = { items: false, optional: false, ...stored.run(this.path)?.flags };
    const stamp = [
      items,
      optional,
      folder,
      ...[...this.watched, ...configPaths(home.folder, repo)].map(stampOf),
    ].join();
    if (stamp === this.stamp) return false;
    // The first reading is a quick one, for the first frame. The next poll then reads the whole.
    const shallow = this.stamp === '';
    [this.stamp, this.problem] = [shallow ? 'shallow' : stamp, null];
    const orProblem = <T>(read: () => T): T | undefined => {
      try {
        return read();
      } catch (error) {
        this.problem = firstLine(messageOf(error));
        return undefined;
      }
    };
    const allowChecks = orProblem(() => loadConfig(home.folder, repo).config.allow_checks) ?? [];
    const runId = stored.list().find(({ plan }) => plan === this.path)?.id;
    this.isGone = !runId && !existsSync(this.path);
    const context = { ...planContext(repo, { items, optional, folder }, allowChecks), shallow };
    const path = (runId && movedPlan(this.path)) || this.path;
    const load = () =>
      runId && !existsSync(path) ? loadCopy(home.run(runId), path, context) : loadPlan(path, context);
    const file = orProblem(() => requireTasks(load(), repo));
    if (!file) return true;
    [this.plan, this.outline] = [file.plan, outlineOf(file.plan)];
    this.watched = [...new Set([this.path, ...file.watched, tasksJsonPath(this.path)])];
    this.deliveries = orProblem(() => trackedDeliveriesOf({ ...file, path: this.path }, repo)) ?? [];
    return true;
  }

  view() {
    const { repo, stored } = this.project;
    const found = stored.run(this.path);
    const run = found?.repo === repo ? found : undefined;
    // The engine keeps a running plan up to date itself.
    const outline = run?.mode === 'running' ? undefined : this.outline;
    const known = (run?.tasks ?? []).map((task) => ({ ...task }));
    const merged = outline ? (run ? mergeTasks(known, outline, []) : this.unrun(outline)) : known;
    const isAnotherPlan =
      run?.mode === 'finished' &&
      merged.every(({ key, stale }) => stale || !run.tasks.some((task) => task.key === key));
    this.run = isAnotherPlan ? undefined : run;
    const tasks = taskViews(isAnotherPlan ? this.unrun(outline ?? []) : merged, this.run);
    const mode = this.run?.mode ?? null;
    const busy = this.run !== undefined && isBusy(this.run);
    const only = this.run?.only ?? null;
    const { title = null, goal = null } = this.plan ?? {};
    return {
      path: this.path,
      name: planName(this.path, repo),
      title,
      goal,
      mode,
      only: only ?? this.run?.only_pr ?? null,
      tasks,
      deliveries: this.run ? deliveryViews(this.run) : [],
      /** Its tasks may all be done while a branch has yet to be delivered. */
      hasMore: this.run !== undefined && dueInPlan({ ...this.run, only: null, only_pr: null }).length > 0,
      ...progressOf({ mode, busy, tasks }),
    };
  }

  /** The tasks as a first run would find them. */
  private unrun(tasks: OutlineTask[]) {
    const { deliveries } = this;
    const completed = deliveries.flatMap(({ id, tracked }) => (tracked?.marked === 'completed' ? id : []));
    return mergeTasks([], tasks, deliveryIdsOf({ tasks, deliveries }), completed);
  }

  subject(task: TaskView): TaskSubject {
    const { project, path, run } = this;
    const stored = run?.tasks.find(({ key }) => key === task.key);
    const text = task.stale ? undefined : this.plan?.tasks.find(({ address }) => address === task.address);
    return {
      kind: 'task',
      id: `${path} ${task.key}`,
      project,
      plan: path,
      task,
      text,
      stored: run && stored && { run, task: stored },
    };
  }
}
