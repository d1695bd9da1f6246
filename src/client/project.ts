import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { KliqueError, unlessRefused } from '../errors.ts';
import { loadPlanDirs } from '../project/config/load.ts';
import type { DiscoveryContext } from '../project/plans/discovery.ts';
import { findPlan } from '../project/plans/lookup.ts';
import { farPlanPath, planName, sourceOf, splitFarPlan } from '../project/plans/name.ts';
import { packageOf } from '../project/plans/package-folder.ts';
import type { Home } from '../store/home.ts';
import { KnownRuns } from '../store/known-runs.ts';
import { formerPlacesOf } from '../store/moved-repo.ts';
import type { Listed } from '../store/state-file.ts';
import type { Environment } from '../system/environment/environment.ts';
import { checkoutOf } from '../system/git/checkout.ts';
import { Git } from '../system/git/git.ts';
import { isWithin, placeIn } from '../system/paths.ts';
import { isWithdrawn } from '../workflow/queries.ts';
import { inQueueOrder } from '../workflow/queue/order.ts';
import type { Run } from '../workflow/state.ts';
import { type Context, toolEnv } from './context.ts';

export interface PlanRun {
  /** The plan's absolute path. */
  plan: string;
  run: Run;
}

/** The repository that a command was typed in, and what klique has stored about it. Reading needs no engine. */
export class Project implements Context {
  readonly home: Home;
  readonly folder: string;
  readonly env: Environment | null;
  readonly onWait: Context['onWait'];
  readonly git: Git;
  private stamp = '';
  /** A finished run is a file of its own, which is parsed once for each reading of the state. */
  private readonly runsByPlan = new Map<string, Run | undefined>();

  private constructor(
    context: Context,
    readonly repo: string,
    /** The folder that the command was typed in, relative to the repository's root. */
    readonly from: string,
    public stored: KnownRuns,
  ) {
    ({ home: this.home, folder: this.folder, env: this.env, onWait: this.onWait } = context);
    this.git = new Git(repo, toolEnv(context));
  }

  static async open(context: Context): Promise<Project> {
    const { home, folder } = context;
    // The home would look empty. A project's own tests may still run a klique with another one.
    if (context.env?.KLIQUE_SANDBOX === home.folder) {
      const cure = 'Only "klique report" works here. If you need the person, report blocked and say why.';
      throw new KliqueError("In the sandbox, klique's state is out of reach.", cure, 1);
    }
    const stamp = KnownRuns.stamp(home);
    const stored = new KnownRuns(home);
    const nearest = existsSync(folder) ? nearestCheckout(realpathSync(folder)) : null;
    // A folder that has a run is known to be a checkout, and starting git is a tenth of a command's time.
    const isKnown = stored.list().some(({ repo }) => repo === nearest);
    const root = isKnown ? nearest : existsSync(folder) && (await checkoutOf(folder, toolEnv(context)));
    if (!root) {
      const cure = 'Run klique inside your project, or make a repository with: git init';
      throw new KliqueError(`${folder} is not in a git repository.`, cure);
    }
    // Inside one of klique's worktrees, the project is the checkout that the work came from.
    const owner = [...stored.list(), ...stored.instances].find(
      ({ id }) => dirname(root).endsWith(`-${id}`) || root.includes(`/instances/${id}/`),
    );
    if (!owner && !isKnown && formerPlacesOf(root, stored).length > 0) {
      // This import is late because commands that only read do not need it otherwise.
      const { askEngine } = await import('./connection/connection.ts');
      await askEngine(context, 'relocate', { repo: root, env: toolEnv(context) });
    }
    const project = new Project(context, owner?.repo ?? root, placeIn(root, folder) ?? '', stored);
    project.stamp = stamp;
    return project.refresh();
  }

  reload(): void {
    this.stamp = KnownRuns.stamp(this.home);
    this.stored = new KnownRuns(this.home);
    this.runsByPlan.clear();
  }

  /** Reloads the state if its file has changed. A file that is damaged since leaves the last good reading. */
  refresh(): this {
    if (KnownRuns.stamp(this.home) !== this.stamp) unlessRefused(() => this.reload());
    return this;
  }

  /** This repository's runs, oldest first, without reading the finished ones. */
  known(): Listed[] {
    const isDeclined = ({ plan, mode }: Listed) => {
      const run = mode === 'stopped' ? this.stored.run(plan) : undefined;
      return run !== undefined && isWithdrawn(run);
    };
    return this.stored.list().filter((listed) => listed.repo === this.repo && !isDeclined(listed));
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
  lastRun(isMeant: (one: PlanRun) => boolean = () => true): PlanRun | undefined {
    const last = this.known().findLast(({ plan }) => {
      const one = this.runOf(plan);
      return one && isMeant(one);
    });
    return last && this.runOf(last.plan);
  }

  runOf(plan: string): PlanRun | undefined {
    const run = this.runsByPlan.get(plan) ?? this.stored.run(plan);
    this.runsByPlan.set(plan, run);
    return run?.repo === this.repo ? { plan, run } : undefined;
  }

  /** The plan that is meant by a path (from the current folder, else from the repository's root), a folder or a name. */
  planPath(typed: string, prefersKnown = false): string {
    const { repo } = this;
    const places = [canonical(resolve(this.folder, typed)), canonical(resolve(repo, typed))] as const;
    const known = [...new Set(this.known().map(({ plan }) => sourceOf(plan)))];
    const find = () => findPlan(typed, { places, known, prefersKnown }, this.discovery());
    const far = places.some(existsSync) ? null : splitFarPlan(typed);
    if (!far) return find();
    // A plan's own name may have an @ in it.
    const isHost = Object.values(this.stored.far.sites).some(({ host }) => host === far.host);
    const own = !isHost && unlessRefused(find);
    return own && existsSync(own) ? own : farPlanPath({ ...far, source: this.planPath(far.source, prefersKnown) });
  }

  /** The runs that a plan's file stands for, here or on hosts: the live ones, else the last, with its fellow sections. */
  runsOfFile(path: string): Listed[] {
    const { source = path, host = null } = splitFarPlan(path) ?? {};
    const hostOf = ({ plan }: Listed) => splitFarPlan(plan)?.host ?? null;
    const all = this.known().filter((one) => sourceOf(one.plan) === source && (host === null || hostOf(one) === host));
    const exact = host === null ? [] : all.filter(({ plan }) => plan === path || splitFarPlan(path)?.section !== null);
    if (host !== null && exact.length > 0) return exact.filter(({ plan }) => plan === path);
    const last = all.findLast(({ mode }) => mode !== 'finished' && mode !== 'stopped') ?? all.at(-1);
    const isSection = ({ plan }: Listed) => Boolean(splitFarPlan(plan)?.section);
    return all.filter(
      (one) => one === last || (last && isSection(last) && isSection(one) && hostOf(one) === hostOf(last)),
    );
  }

  /** Where plans are looked for. */
  discovery(): DiscoveryContext {
    const { home, repo, from, env } = this;
    return { repo, from, allowChecks: [], planDirs: loadPlanDirs(home.folder, repo), userHome: env?.HOME };
  }

  /** Whether the plan is a subfolder's, and the command was typed in there. */
  isOfThisPackage(plan: string): boolean {
    const folder = this.from && packageOf(plan, this.repo);
    return folder !== '' && isWithin(this.from, folder);
  }

  /**
   * The run that a command means: the plan named, else the one that is most alive, this package's before others.
   * Several that are running are refused, unless `choose` takes one. A run that `isMeant` rejects is the last resort.
   */
  pickRun(
    typed: string | undefined,
    choose?: (running: PlanRun[]) => PlanRun | undefined,
    isMeant: (one: PlanRun) => boolean = () => true,
  ): PlanRun {
    if (typed !== undefined) {
      const path = this.planPath(typed, true);
      // A plan's id means that very run.
      const meant =
        (typed === path && this.runOf(path)) || this.runsOfFile(path).flatMap(({ plan }) => this.runOf(plan) ?? []);
      const all = [meant].flat();
      const unfinished = all.filter(({ run }) => run.mode !== 'finished');
      const [named, other] = unfinished.length > 0 ? unfinished : all;
      if (named && !other) return named;
      if (other) {
        const names = all.map(({ run }) => run.name).join(', ');
        throw new KliqueError(
          `Each section of that plan has a run of its own: ${names}.`,
          'Name the one that you mean.',
        );
      }
      throw new KliqueError(
        `${planName(path, this.repo)} has not been run in this repository.`,
        'Start it with klique run.',
      );
    }
    const all = this.unfinishedRuns().filter((one) => one.run.mode !== 'stopped' && isMeant(one));
    const own = all.filter(({ plan }) => this.isOfThisPackage(plan));
    const runs = own.length > 0 ? own : all;
    const running = runs.filter(({ run }) => run.mode === 'running');
    if (running.length > 1 && !choose) {
      const names = running.map(({ run }) => run.name).join(', ');
      throw new KliqueError(
        `Several plans are running: ${names}.`,
        "Name the one that you mean: with --plan where a command takes a task's id, and otherwise as its argument.",
      );
    }
    const picked =
      choose?.(running) ??
      running[0] ??
      inQueueOrder(runs)[0] ??
      runs.at(-1) ??
      this.lastRun(isMeant) ??
      this.lastRun();
    if (picked) return picked;
    throw new KliqueError('No plan has been run in this repository.', 'Start one with klique run.');
  }

  /** Like `pickRun`, but all the runs of the plan's sections, where those have sites of their own. */
  pickRuns(typed: string | undefined): PlanRun[] {
    const ofOnePlan = (running: PlanRun[]) =>
      new Set(running.map(({ plan }) => sourceOf(plan))).size > 1 ? this.pickRun(undefined) : running[0];
    const picked = typed === undefined ? this.pickRun(undefined, ofOnePlan) : null;
    if (picked && !splitFarPlan(picked.plan)?.section) return [picked];
    const all = this.runsOfFile(picked ? sourceOf(picked.plan) : this.planPath(typed ?? '', true));
    return all.length > 1 ? all.flatMap(({ plan }) => this.runOf(plan) ?? []) : [this.pickRun(typed)];
  }

  /** Of those, the one in which `find` finds what was asked for. */
  pickRunWith(typed: string | undefined, find: (run: Run) => unknown): PlanRun {
    const [holder, other] = this.pickRuns(typed).filter(({ run }) => unlessRefused(() => find(run)));
    return holder && !other ? holder : this.pickRun(typed);
  }
}

/** Gives a plan one name however it is reached, also when the file is gone. Only the native call corrects letter case. */
export function canonical(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(canonical(dirname(path)), basename(path));
}

function nearestCheckout(folder: string): string | null {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder || basename(folder) === '.git' ? null : nearestCheckout(dirname(folder));
}
