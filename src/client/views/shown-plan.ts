import { existsSync } from 'node:fs';
import { messageOf } from '../../errors.ts';
import type { Plan, Task as PlanTask } from '../../plan/model.ts';
import { configPaths, loadConfig } from '../../project/config/load.ts';
import { loadCopy, loadPlan, requireTasks } from '../../project/plans/load.ts';
import { planName, sourceOf } from '../../project/plans/name.ts';
import { outlineOf } from '../../project/plans/outline.ts';
import { planContext, readTrackedDeliveries } from '../../project/plans/reading.ts';
import { findMovedPlan } from '../../project/trackers/moved-plan.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import { stampOf } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import { dueInPlan } from '../../workflow/delivery/due.ts';
import type { OutlineDelivery, OutlineTask } from '../../workflow/events.ts';
import { isBusy } from '../../workflow/next.ts';
import { deliveryIdsOf, mergeTasks } from '../../workflow/run/reconcile.ts';
import type { Flags, Run } from '../../workflow/state.ts';
import type { Project } from '../project.ts';
import { progressOf } from './labels.ts';
import { withCurrentPass } from './passes.ts';
import { watchView } from './pull-requests.ts';
import { recentGain } from './recent-gain.ts';
import { reviewView } from './review.ts';
import { deliveryViews, questionViews, queuedView, taskViews } from './views.ts';

export type PlanView = ReturnType<ShownPlan['makeView']>;

const opened = new WeakMap<Project, Map<string, ShownPlan>>();

/** The plan as its file is now. It is parsed once for all that show it, and again only when it changes. */
export function shownPlan(project: Project, path: string): ShownPlan {
  const plans = opened.get(project) ?? new Map<string, ShownPlan>();
  const plan = plans.get(path) ?? new ShownPlan(project, path);
  opened.set(project, plans.set(path, plan));
  return plan.reread();
}

/** The plan that a screen shows: its file as it is now, with the progress of its run, if it has one. */
class ShownPlan {
  /** Why the file or the config cannot be read. The last good reading stays. */
  private problem: string | null = null;
  /** The file has been removed or renamed, and no run keeps a copy. */
  isGone = false;
  /** It changes whenever the plan has been read anew. */
  stamp = '';
  private watched: string[];
  private plan: Plan | undefined;
  private outline: OutlineTask[] | undefined;
  private deliveries: OutlineDelivery[] = [];
  /** Where the plan is now. A tracker may have moved it. */
  private file: string;
  /** A finished run is parsed once, and not at each change of another run. */
  private archived: { stamp: string; run: Run | undefined } | undefined;
  /** The last view, and the run that it came from. */
  private shown: { run: Run | undefined; view: PlanView } | undefined;
  private isPassOutdated = false;

  constructor(
    private readonly project: Project,
    readonly path: string,
  ) {
    [this.file, this.watched] = [path, [path]];
  }

  /** Reads the plan again if its file, its run or a config has changed. */
  reread(): this {
    const { home, repo, stored } = this.project;
    // A checklist is shown in the units in which its run takes it.
    const flags: Flags = this.run()?.flags ?? {};
    const files = [...this.watched, ...configPaths(home.folder, repo)];
    const runId = stored.list().find(({ plan }) => plan === this.path)?.id;
    const stamp = [
      // A run keeps a copy of its plan, and may go a moment after the file does.
      runId,
      Boolean(flags.items),
      Boolean(flags.optional),
      flags.folder,
      Boolean(flags.earlier_reading),
      ...files.map(stampOf),
    ].join();
    if (stamp === this.stamp) return this;
    // The first reading is a quick one, for the first frame. The next one reads the whole.
    const shallow = this.stamp === '';
    [this.stamp, this.problem, this.shown] = [shallow ? 'shallow' : stamp, null, undefined];
    const orProblem = <T>(read: () => T): T | undefined => {
      try {
        return read();
      } catch (error) {
        this.problem = firstLine(messageOf(error));
        return undefined;
      }
    };
    const allowChecks = orProblem(() => loadConfig(home.folder, repo).config.allow_checks) ?? [];
    this.isGone = !runId && !existsSync(this.path);
    const context = { ...planContext(repo, flags, allowChecks), shallow };
    const path = (runId && findMovedPlan(this.path)) || sourceOf(this.path);
    this.file = path;
    // A far run has the plan as it was last sent.
    const isSent = runId && this.run()?.far && existsSync(home.run(runId, 'plan.md'));
    const load = () =>
      runId && (isSent || !existsSync(path)) ? loadCopy(home.run(runId), path, context) : loadPlan(path, context);
    const file = orProblem(() => requireTasks(load(), repo));
    if (!file) return this;
    [this.plan, this.outline] = [file.plan, outlineOf(file.plan)];
    this.watched = [...new Set([this.path, ...file.watched, tasksJsonPath(this.path)])];
    this.deliveries = orProblem(() => readTrackedDeliveries({ ...file, path: this.path }, repo)) ?? [];
    return this;
  }

  /** Finds out whether the pass of a `klique review` still holds, for the next view. */
  async lookAtPass(): Promise<void> {
    const run = this.run();
    const { isPassOutdated = false } = run ? await withCurrentPass(this.project, run) : {};
    if (isPassOutdated !== this.isPassOutdated) [this.isPassOutdated, this.shown] = [isPassOutdated, undefined];
  }

  /** It is the same object for as long as the run and the plan are. */
  view(): PlanView {
    const run = this.run();
    if (!this.shown || this.shown.run !== run) this.shown = { run, view: this.makeView(run) };
    return this.shown.view;
  }

  private run(): Run | undefined {
    const { project, path } = this;
    const listed = project.known().find(({ plan }) => plan === path);
    if (listed?.mode !== 'finished') return project.runOf(path)?.run;
    const stamp = stampOf(project.home.run(listed.id, 'run.json'));
    if (this.archived?.stamp !== stamp) this.archived = { stamp, run: project.stored.run(path) };
    return this.archived.run;
  }

  makeView(run: Run | undefined) {
    // The engine keeps a running plan up to date itself.
    const outline = run?.mode === 'running' ? undefined : this.outline;
    const known = (run?.tasks ?? []).map((task) => ({ ...task }));
    const merged = outline ? (run ? mergeTasks(known, outline, []) : this.beforeFirstRun(outline)) : known;
    const isAnotherPlan =
      run?.mode === 'finished' &&
      merged.every(({ key, stale }) => stale || !run.tasks.some((task) => task.key === key));
    const own = run && !isAnotherPlan ? { ...run, isPassOutdated: this.isPassOutdated } : undefined;
    const tasks = taskViews(isAnotherPlan ? this.beforeFirstRun(outline ?? []) : merged, own);
    const deliveries = own ? deliveryViews(own) : [];
    const mode = own?.mode ?? null;
    const busy = own !== undefined && isBusy(own);
    const watch = own ? watchView(own, true) : null;
    const queued = own ? queuedView(own) : null;
    const { title = null, goal = null } = this.plan ?? {};
    return {
      path: this.path,
      name: planName(this.path, this.project.repo),
      file: this.file,
      problem: this.problem,
      run: own?.id ?? null,
      title,
      goal,
      mode,
      far: own?.far ?? null,
      queued,
      /** Null unless it is a run of `klique review`. */
      review: own ? reviewView(own) : null,
      /** It has not had its turn in the queue. It may be paused there. */
      isInQueue: own?.queue?.status === 'waiting' && mode !== 'stopped',
      watch,
      only: own?.only ?? own?.only_pr ?? null,
      tasks,
      /** The worktree of each task that is under way, by its key. */
      worktrees: Object.fromEntries(
        (own?.tasks ?? []).flatMap(({ key, work }) => (work ? [[key, work.worktree] as const] : [])),
      ),
      deliveries,
      questions: own ? questionViews(own) : [],
      /** Its tasks may all be done while a branch has yet to be delivered. */
      hasMore: own !== undefined && dueInPlan({ ...own, only: null, only_pr: null }).length > 0,
      /** The first frame does without it. */
      gain: own && this.stamp !== 'shallow' ? recentGain(this.project.home, own) : null,
      ...progressOf({
        mode,
        far: own?.far,
        busy,
        queued,
        only_watching: watch?.only_watching ?? false,
        tasks,
        deliveries,
      }),
    };
  }

  /** The tasks as a first run would find them. */
  private beforeFirstRun(tasks: OutlineTask[]) {
    const { deliveries } = this;
    const completed = deliveries.flatMap(({ id, tracked }) => (tracked?.marked === 'completed' ? id : []));
    return mergeTasks([], tasks, deliveryIdsOf({ tasks, deliveries }), completed);
  }

  /** The task as the plan has it, unless it is stale. */
  textOf(key: string): PlanTask | undefined {
    const task = this.view().tasks.find((one) => one.key === key && !one.stale);
    return task && this.plan?.tasks.find(({ address }) => address === task.address);
  }
}
