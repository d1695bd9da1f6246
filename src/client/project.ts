import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { KliqueError } from '../errors.ts';
import { planDirsOf } from '../project/config/load.ts';
import { findPlan } from '../project/plans/lookup.ts';
import { planName } from '../project/plans/name.ts';
import { packageOf } from '../project/plans/package-folder.ts';
import { Home } from '../store/home.ts';
import { type Listed, StateFile } from '../store/state-file.ts';
import { runEnvironment } from '../system/environment/environment.ts';
import { checkoutOf } from '../system/git/checkout.ts';
import { Git } from '../system/git/git.ts';
import { isWithin, placeIn } from '../system/paths.ts';
import type { Run } from '../workflow/state.ts';
import { followMovedRepo } from './moved-repo.ts';

export interface PlanRun {
  /** The plan's absolute path. */
  plan: string;
  run: Run;
}

/** The repository that a command was typed in, and what klique has stored about it. Reading needs no engine. */
export class Project {
  readonly git: Git;

  private constructor(
    readonly home: Home,
    readonly repo: string,
    /** The folder that the command was typed in, relative to the repository's root. */
    readonly from: string,
    public stored: StateFile,
  ) {
    this.git = new Git(repo, runEnvironment());
  }

  static async open(folder = process.cwd()): Promise<Project> {
    const home = new Home();
    const stored = new StateFile(home);
    const nearest = existsSync(folder) ? nearestCheckout(realpathSync(folder)) : null;
    // git has vouched for one that has a run, and starting git is a tenth of a command's time.
    const isKnown = stored.list().some(({ repo }) => repo === nearest);
    const root = isKnown ? nearest : existsSync(folder) && (await checkoutOf(folder, runEnvironment()));
    if (!root) {
      const cure = 'Run klique inside your project, or make a repository with: git init';
      throw new KliqueError(`${folder} is not in a git repository.`, cure);
    }
    // Inside one of klique's worktrees, the project is the checkout that the work came from.
    const owner = [...stored.list(), ...stored.instances].find(
      ({ id }) => dirname(root).endsWith(`-${id}`) || root.includes(`/instances/${id}/`),
    );
    const hasMoved = !owner && !isKnown && (await followMovedRepo(home, root, stored));
    return new Project(home, owner?.repo ?? root, placeIn(root, folder) ?? '', hasMoved ? new StateFile(home) : stored);
  }

  reload(): void {
    this.stored = new StateFile(this.home);
  }

  /** This repository's runs, oldest first, without reading the finished ones. */
  known(): Listed[] {
    return this.stored.list().filter(({ repo }) => repo === this.repo);
  }

  runs(isWanted: (run: Listed) => boolean = () => true): PlanRun[] {
    return this.known()
      .filter(isWanted)
      .flatMap(({ plan }) => this.runOf(plan) ?? []);
  }

  unfinishedRuns(): PlanRun[] {
    return this.runs(({ mode }) => mode !== 'finished');
  }

  /** A finished run whose folder was deleted does not count. */
  lastRun(): PlanRun | undefined {
    const last = this.known().findLast(({ plan }) => this.runOf(plan));
    return last && this.runOf(last.plan);
  }

  private runOf(plan: string): PlanRun | undefined {
    const run = this.stored.run(plan);
    return run?.repo === this.repo ? { plan, run } : undefined;
  }

  /** The plan that is meant by a path (from the current folder, else from the repository's root), a folder or a name. */
  planPath(typed: string, prefersKnown = false): string {
    const { home, repo, from } = this;
    const places = [canonical(resolve(typed)), canonical(resolve(repo, typed))] as const;
    const known = this.known().map(({ plan }) => plan);
    return findPlan(
      typed,
      { places, known, prefersKnown },
      { repo, from, allowChecks: [], planDirs: planDirsOf(home.folder, repo) },
    );
  }

  /** Whether the plan is a subfolder's, and the command was typed in there. */
  isOfThisPackage(plan: string): boolean {
    const folder = this.from && packageOf(plan, this.repo);
    return folder !== '' && isWithin(this.from, folder);
  }

  /** The run that a command means: the plan named, else the one that is most alive, this package's before others. */
  pickRun(typed: string | undefined): PlanRun {
    if (typed !== undefined) {
      const path = this.planPath(typed, true);
      const named = this.runOf(path);
      if (named) return named;
      throw new KliqueError(
        `${planName(path, this.repo)} has not been run in this repository.`,
        'Start it with klique run.',
      );
    }
    const all = this.unfinishedRuns().filter(({ run }) => run.mode !== 'stopped');
    const own = all.filter(({ plan }) => this.isOfThisPackage(plan));
    const runs = own.length > 0 ? own : all;
    const running = runs.filter(({ run }) => run.mode === 'running');
    if (running.length > 1) {
      const names = running.map(({ run }) => run.name).join(', ');
      throw new KliqueError(
        `Several plans are running: ${names}.`,
        "Name the one that you mean: with --plan where a command takes a task's id, and otherwise as its argument.",
      );
    }
    const picked = running[0] ?? runs.findLast(({ run }) => run.mode === 'paused') ?? this.lastRun();
    if (picked) return picked;
    throw new KliqueError('No plan has been run in this repository.', 'Start one with klique run.');
  }
}

/** One name for a plan however it is reached, also when the file is gone. Only the native call corrects letter case. */
export function canonical(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(canonical(dirname(path)), basename(path));
}

function nearestCheckout(folder: string): string | null {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder || basename(folder) === '.git' ? null : nearestCheckout(dirname(folder));
}
