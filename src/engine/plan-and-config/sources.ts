import { join, resolve } from 'node:path';
import { KliqueError, messageOf } from '../../errors.ts';
import { configPaths } from '../../project/config/load.ts';
import { keepCopy, loadCopy, type PlanFile } from '../../project/plans/load.ts';
import { outlineOf } from '../../project/plans/outline.ts';
import { deliveriesOf, planContext } from '../../project/plans/reading.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import { trackingPath } from '../../project/trackers/tracking-file.ts';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { stampOf } from '../../system/files.ts';
import { firstLine } from '../../text/words.ts';
import type { Reading } from '../../workflow/events.ts';
import { requireSameSections } from '../../workflow/run/reconcile.ts';
import type { Run } from '../../workflow/state.ts';
import { FilesInForce, promptPaths } from './files-in-force.ts';
import { settingsOf } from './settings.ts';

/** The plan that is in force for each run. It is read from the person's checkout, never from a worktree. */
export class Sources {
  private readonly files = new Map<string, PlanFile>();
  private readonly stamps = new Map<string, string>();
  private readonly notes = new Map<string, string[]>();

  constructor(private readonly home: Home) {}

  planOf(run: Run): PlanFile {
    const context = { ...planContext(run.repo, run.flags, []), topic: run.topic };
    return this.files.get(run.id) ?? loadCopy(this.home.run(run.id), resolve(run.repo, run.name), context);
  }

  keep(runId: string, file: PlanFile): void {
    keepCopy(file, this.home.run(runId));
    this.files.set(runId, file);
  }

  forget(runId: string): void {
    this.files.delete(runId);
    this.stamps.delete(runId);
    this.notes.delete(runId);
  }

  /** A new reading if the plan, its trackers or a config have changed since the last. Whichever cannot be read stays as it was. */
  reread(path: string, run: Run, env: Environment): { reading: Reading; warnings: string[] } | null {
    const trackers = [tasksJsonPath(path), join(run.repo, trackingPath(run.topic))];
    const watched = this.files.get(run.id)?.watched ?? [path];
    const paths = [...watched, ...trackers, ...configPaths(this.home.folder, run.repo), ...promptPaths(run.repo)];
    const stamp = paths.map(stampOf).join();
    if (this.stamps.get(run.id) === stamp) return null;

    const inForce = new FilesInForce(this.home, run.repo, run);
    const warnings: string[] = [];
    const orLast = <T>(what: string, read: () => T): T | null => {
      try {
        return read();
      } catch (error) {
        // Whatever one run's file does to a parser, the engine has other runs to serve.
        const cause = error instanceof KliqueError ? error.message : `The ${what} cannot be read: ${messageOf(error)}.`;
        warnings.push(`${firstLine(cause)} The last good ${what} stays in force.`);
        return null;
      }
    };
    const config = orLast('config', () => inForce.config().config);
    // With no config to ask, the checks that the run already has stay allowed.
    const allowed = config?.allow_checks ?? run.tasks.flatMap(({ checks }) => checks);
    const context = { ...planContext(run.repo, run.flags, allowed), topic: run.topic };
    const file =
      orLast('plan', () => {
        const fresh = inForce.plan(path, context);
        requireSameSections(run, { tasks: outlineOf(fresh.plan), deliveries: deliveriesOf(fresh) });
        return fresh;
      }) ??
      this.files.get(run.id) ??
      orLast('plan', () => loadCopy(this.home.run(run.id), path, context));
    if (inForce.head.isSwitching(paths)) return null;
    this.stamps.set(run.id, stamp);
    if (!file) return null;
    this.keep(run.id, file);
    const programs = config && { config, program: run.flags.program, repo: run.repo, env };
    const settings =
      (programs &&
        orLast('config', () => ({ ...settingsOf(file, programs, run.queue !== null), prompts: inForce.prompts() }))) ??
      run.settings;
    const deliveries = orLast('tasks.json', () => inForce.deliveries(file)) ?? deliveriesOf(file);
    inForce.keep(run.id);
    warnings.push(...inForce.notes.filter((note) => !this.notes.get(run.id)?.includes(note)));
    this.notes.set(run.id, inForce.notes);
    return { reading: { tasks: outlineOf(file.plan), deliveries, settings }, warnings };
  }
}
