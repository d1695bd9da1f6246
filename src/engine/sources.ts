import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { configPaths, loadConfig } from '../config/load.ts';
import { KliqueError } from '../errors.ts';
import type { Environment } from '../shell/environment.ts';
import { stampOf } from '../shell/files.ts';
import type { Home } from '../store/layout.ts';
import { outlineOf } from '../store/outline.ts';
import { keepCopy, loadCopy, loadPlan, type PlanContext, type PlanFile, requireTasks } from '../store/plan-files.ts';
import { deliveriesOf, planContext, trackedDeliveriesOf } from '../store/reading.ts';
import { firstLine } from '../text/words.ts';
import { movedPlan } from '../trackers/moved-plan.ts';
import { tasksJsonPath } from '../trackers/tasks-json.ts';
import { trackingPath } from '../trackers/tracking-file.ts';
import type { Reading } from '../workflow/events.ts';
import { requireSameSections } from '../workflow/reconcile.ts';
import type { Run } from '../workflow/state.ts';
import { settingsOf } from './settings.ts';

/** The plan that is in force for each run. It is read from the person's checkout, never from a worktree. */
export class Sources {
  private readonly files = new Map<string, PlanFile>();
  private readonly stamps = new Map<string, string>();

  constructor(private readonly home: Home) {}

  planOf(run: Run): PlanFile {
    const context = planContext(run.repo, run.flags, []);
    return this.files.get(run.id) ?? loadCopy(this.home.run(run.id), resolve(run.repo, run.name), context);
  }

  /** A run follows its plan into `completed/`. Its last copy stays in force when the file vanishes, as when the person switches branch. */
  load(path: string, runId: string | undefined, context: PlanContext): PlanFile {
    const hasCopy = runId !== undefined && existsSync(this.home.run(runId, 'plan.md'));
    const moved = hasCopy && movedPlan(path);
    if (moved) {
      const file = requireTasks(loadPlan(moved, context), context.repo);
      return { ...file, path, watched: [path, ...file.watched] };
    }
    if (hasCopy && !existsSync(path)) return loadCopy(this.home.run(runId), path, context);
    return requireTasks(loadPlan(path, context), context.repo);
  }

  keep(runId: string, file: PlanFile): void {
    keepCopy(file, this.home.run(runId));
    this.files.set(runId, file);
  }

  forget(runId: string): void {
    this.files.delete(runId);
    this.stamps.delete(runId);
  }

  /** A new reading if the plan, its trackers or a config have changed since the last. Whichever cannot be read stays as it was. */
  reread(path: string, run: Run, env: Environment): { reading: Reading; warnings: string[] } | null {
    const trackers = [tasksJsonPath(path), join(run.repo, trackingPath(run.topic))];
    const watched = this.files.get(run.id)?.watched ?? [path];
    const stamp = [...watched, ...trackers, ...configPaths(this.home.folder, run.repo)].map(stampOf).join();
    if (this.stamps.get(run.id) === stamp) return null;
    this.stamps.set(run.id, stamp);

    const warnings: string[] = [];
    const orLast = <T>(what: string, read: () => T): T | null => {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof KliqueError)) throw error;
        warnings.push(`${firstLine(error.message)} The last good ${what} stays in force.`);
        return null;
      }
    };
    const config = orLast('config', () => loadConfig(this.home.folder, run.repo).config);
    // With no config to ask, the checks that the run already has stay allowed.
    const context = planContext(run.repo, run.flags, config?.allow_checks ?? run.tasks.flatMap(({ checks }) => checks));
    const file =
      orLast('plan', () => {
        const fresh = this.load(path, run.id, context);
        requireSameSections(run, { tasks: outlineOf(fresh.plan), deliveries: deliveriesOf(fresh) });
        return fresh;
      }) ??
      this.files.get(run.id) ??
      orLast('plan', () => loadCopy(this.home.run(run.id), path, context));
    if (!file) return null;
    this.keep(run.id, file);
    const programs = config && { config, program: run.flags.program, repo: run.repo, env };
    const settings = (programs && orLast('config', () => settingsOf(file, programs))) ?? run.settings;
    const deliveries = orLast('tasks.json', () => trackedDeliveriesOf(file, run.repo)) ?? deliveriesOf(file);
    return { reading: { tasks: outlineOf(file.plan), deliveries, settings }, warnings };
  }
}
