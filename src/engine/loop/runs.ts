import { EventEmitter } from 'node:events';
import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { KliqueError, NO_ENVIRONMENT } from '../../errors.ts';
import { appendHistory } from '../../store/history.ts';
import type { Home } from '../../store/home.ts';
import { removeOneOffPlan } from '../../store/one-off-plans.ts';
import { archive, type StateFile } from '../../store/state-file.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { apply } from '../../workflow/apply.ts';
import type { Action } from '../../workflow/events.ts';
import { hasJustStarted, hasWorkUnderWay, isWithdrawn } from '../../workflow/queries.ts';
import type { Run, State } from '../../workflow/state.ts';
import { releaseAll } from '../branches/claims.ts';
import { announceQuestions, announceResults, announceWait } from '../notifications/run-news.ts';
import { Sources } from '../plan-and-config/sources.ts';
import { RepositoryWatch } from '../shared-git/watch.ts';
import type { Environments } from './environments.ts';

/**
 * The state of all runs. `changed` says that something was saved, `applied` that other ops may be due, and `started`
 * that a plan's new run can no longer be declined.
 */
export class Runs extends EventEmitter<{ changed: []; applied: []; started: [plan: string] }> {
  readonly sources: Sources;
  private readonly repositories = new Map<string, RepositoryWatch>();

  constructor(
    readonly home: Home,
    readonly stored: StateFile,
    readonly environments: Environments,
  ) {
    super();
    this.sources = new Sources(home);
  }

  get unfinished(): State['plans'] {
    return this.stored.state.plans;
  }

  run(plan: string): Run | undefined {
    return this.stored.run(plan);
  }

  /** The environment that a request brings, or else the run's own. */
  environmentFor({ id, name }: Run, given: Environment | null): Environment {
    const env = given ?? this.environments.get(id);
    if (env) return env;
    throw new KliqueError(NO_ENVIRONMENT, `Do this from a shell, as with: klique run ${shellQuote(name)}`, 1);
  }

  otherRuns(plan: string): Run[] {
    return Object.entries(this.unfinished).flatMap(([path, run]) => (path === plan ? [] : [run]));
  }

  repository(repo: string): RepositoryWatch {
    const watch = this.repositories.get(repo) ?? new RepositoryWatch(this, repo);
    this.repositories.set(repo, watch);
    return watch;
  }

  /** Applies an action and saves. Returns the number of the last history entry before this action's own. */
  dispatch(plan: string, action: Action): number {
    const before = this.run(plan);
    const plans = before ? { ...this.unfinished, [plan]: before } : this.unfinished;
    const { state, entries, freed } = apply(
      { ...this.stored.state, plans },
      { ...action, plan, at: new Date().toISOString() },
    );
    const run = state.plans[plan];
    if (!run) throw new Error(`The run of ${plan} went missing.`);
    if (isWithdrawn(run)) {
      this.withdraw(plan, run);
      return run.last_entry;
    }
    // Each engine reads the plan anew. That must need no disk space, since klique clean needs an engine.
    if (entries.length > 0 || !isDeepStrictEqual(run, before)) {
      appendHistory(this.home, run.id, entries);
      this.stored.save(state, plan);
      announceQuestions(before, run, this.environments.get(run.id));
      announceResults(before, run, entries, this.environments.get(run.id));
      announceWait(before, run, this.environments.get(run.id));
      if (run.mode === 'finished') {
        this.sources.forget(run.id);
        void this.environments.release(run.id);
      }
      if (hasJustStarted(before, run)) this.emit('started', plan);
      this.emit('changed');
    }
    this.emit('applied');
    for (const other of freed) this.dispatch(other, { type: 'limits_lifted' });
    return run.last_entry - entries.length;
  }

  /** A run that the person did not want leaves no trace. */
  private withdraw(plan: string, run: Run): void {
    this.stored.withdraw(plan);
    releaseAll(this.home, run);
    rmSync(this.home.run(run.id), { recursive: true, force: true });
    if (!this.run(plan)) removeOneOffPlan(plan);
    this.letGo(run.id);
  }

  /** Drops a run whose checkout is gone. The ops under way for it are given up. */
  forget(plan: string, id: string): void {
    this.stored.drop(plan);
    removeOneOffPlan(plan);
    this.letGo(id);
  }

  /** Makes an earlier run of one that is at rest, since its plan has moved. `klique clean` takes what it leaves. */
  giveUp(plan: string): void {
    const run = this.run(plan);
    if (!run) return;
    if (hasWorkUnderWay(run)) throw new KliqueError(`${run.name} has work under way.`, '', 1);
    archive(this.home, run);
    this.stored.drop(plan);
    releaseAll(this.home, run);
    this.letGo(run.id);
  }

  /** What follows once the state no longer has a run. */
  private letGo(id: string): void {
    this.sources.forget(id);
    void this.environments.release(id);
    this.emit('changed');
    this.emit('applied');
  }

  /** Adds a line to a run's history. `key` is that of the task which it is about. */
  note(plan: string, text: string, isWarning = false, key: string | null = null): void {
    this.dispatch(plan, { type: 'noted', key, text, isWarning });
  }

  /** Reads the plan and the config again if they have changed on disk. */
  reload(plan: string): void {
    const run = this.unfinished[plan];
    const env = run && this.environments.get(run.id);
    const change = run && env && this.sources.reread(plan, run, env);
    if (!change) return;
    for (const text of change.warnings) this.note(plan, text, true);
    this.dispatch(plan, { type: 'plan_read', reading: change.reading });
  }

  /** The ops under way in a checkout that has moved start again in its new place. */
  moveRepo(from: string, to: string): void {
    this.stored.moveRepo(from, to);
    for (const { id, repo } of Object.values(this.unfinished)) if (repo === to) this.sources.forget(id);
    this.emit('applied');
    this.emit('changed');
  }
}
