import { existsSync, mkdirSync } from 'node:fs';
import { configPaths, loadConfig } from '../config/load.ts';
import { KliqueError } from '../errors.ts';
import type { Plan } from '../plan/model.ts';
import type { Environment } from '../shell/environment.ts';
import { dropFile, stampOf } from '../shell/files.ts';
import type { Home } from '../store/layout.ts';
import { outlineOf } from '../store/outline.ts';
import { loadPlan, type PlanContext, type PlanFile, requireTasks } from '../store/plan-files.ts';
import { firstLine } from '../text/words.ts';
import type { Reading } from '../workflow/events.ts';
import type { Run } from '../workflow/state.ts';
import { settingsOf } from './settings.ts';

/** The plan that is in force for each run. It is read from the person's checkout, never from a worktree. */
export class Sources {
  private readonly files = new Map<string, PlanFile>();
  private readonly stamps = new Map<string, string>();

  constructor(private readonly home: Home) {}

  planOf(run: Run): { plan: Plan; text: string } {
    return this.files.get(run.id) ?? this.lastCopy(run.id, { repo: run.repo, allowChecks: [] });
  }

  /** The plan's last copy stays in force when the file vanishes, as when the person switches branch. */
  load(path: string, runId: string | undefined, context: PlanContext): PlanFile {
    const hasCopy = runId !== undefined && existsSync(this.home.run(runId, 'plan.md'));
    if (hasCopy && !existsSync(path)) return this.lastCopy(runId, context);
    return requireTasks(loadPlan(path, context), context.repo);
  }

  keep(runId: string, file: PlanFile): void {
    mkdirSync(this.home.run(runId), { recursive: true, mode: 0o700 });
    dropFile(this.home.run(runId, 'plan.md'), file.text);
    this.files.set(runId, file);
  }

  forget(runId: string): void {
    this.files.delete(runId);
    this.stamps.delete(runId);
  }

  /** A new reading if the plan or a config has changed since the last. Whichever cannot be read stays as it was. */
  reread(path: string, run: Run, env: Environment): { reading: Reading; warnings: string[] } | null {
    const stamp = [path, ...configPaths(this.home.folder, run.repo)].map(stampOf).join();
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
    const context = { repo: run.repo, allowChecks: config?.allow_checks ?? run.tasks.flatMap(({ checks }) => checks) };
    const file =
      orLast('plan', () => this.load(path, run.id, context)) ??
      this.files.get(run.id) ??
      orLast('plan', () => this.lastCopy(run.id, context));
    if (!file) return null;
    this.keep(run.id, file);
    const programs = config && { config, program: run.flags.program, repo: run.repo, env };
    const settings = (programs && orLast('config', () => settingsOf(file.plan, programs))) ?? run.settings;
    return { reading: { tasks: outlineOf(file.plan), settings }, warnings };
  }

  private lastCopy(runId: string, context: PlanContext): PlanFile {
    return loadPlan(this.home.run(runId, 'plan.md'), context);
  }
}
