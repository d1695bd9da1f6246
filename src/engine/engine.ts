import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { appendHistory } from '../store/history.ts';
import type { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import { TmuxServer } from '../system/tmux/server.ts';
import { apply } from '../workflow/apply.ts';
import type { Action } from '../workflow/events.ts';
import { isBusy, next } from '../workflow/next.ts';
import type { Run, State } from '../workflow/state.ts';
import type { WorktreeLease } from '../worktree/lease.ts';
import { KeepAwake } from './daemon/keep-awake.ts';
import { Instances } from './instances/instances.ts';
import { Environments } from './loop/environments.ts';
import { announceQuestions, announceWait } from './loop/notify.ts';
import { perform, placeOf } from './loop/perform.ts';
import { Scheduler } from './loop/scheduler.ts';
import { Planners } from './planner/planners.ts';
import { RepositoryWatch } from './shared-git/watch.ts';
import { Sources } from './sources/sources.ts';
import { tellOfEnvironment } from './start/resumed-environment.ts';

const RELOAD_MS = 500;
const LEND_MS = 10_000;

/** The loop: apply an event, save, then start what should be under way. Recovery is that same loop. */
export class Engine extends EventEmitter<{ changed: [] }> {
  readonly tmux: TmuxServer;
  readonly environments: Environments;
  readonly sources: Sources;
  readonly stored: StateFile;
  readonly instances: Instances;
  readonly planners = new Planners(this);
  private state: State;
  private readonly scheduler = new Scheduler<WorktreeLease>();
  private readonly awake = new KeepAwake();
  private readonly repositories = new Map<string, RepositoryWatch>();
  private hasStarted = false;

  constructor(readonly home: Home) {
    super();
    this.stored = new StateFile(home);
    this.state = this.stored.state;
    this.tmux = new TmuxServer(home.tmuxSocket);
    this.environments = new Environments(this.tmux, home);
    this.sources = new Sources(home);
    this.instances = new Instances(this);
  }

  async start(): Promise<void> {
    for (const [plan, run] of Object.entries(this.state.plans)) {
      const env = await this.environments.adopt(run.id);
      const needsOne = run.mode === 'running' || run.finishing.length > 0;
      const pause = () => {
        if (this.state.plans[plan] && !this.environments.get(run.id))
          this.dispatch(plan, { type: 'paused', why: 'environment_lost' });
      };
      // A client that is following a headless run brings its environment back.
      if (!env && needsOne && run.flags.headless) setTimeout(pause, LEND_MS);
      else if (!env && needsOne) pause();
      this.reload(plan);
      await tellOfEnvironment(this, plan);
    }
    await this.instances.start();
    await this.planners.start();
    this.hasStarted = true;
    this.schedule();
    setInterval(() => {
      for (const [plan, { id, repo }] of Object.entries(this.state.plans)) {
        const env = this.environments.get(id);
        if (env) this.repository(repo).poll(env);
        this.reload(plan);
      }
    }, RELOAD_MS);
  }

  run(plan: string): Run | undefined {
    return this.state.plans[plan] ?? this.stored.run(plan);
  }

  get unfinished(): State['plans'] {
    return this.state.plans;
  }

  otherRuns(plan: string): Run[] {
    return Object.entries(this.state.plans).flatMap(([path, run]) => (path === plan ? [] : [run]));
  }

  repository(repo: string): RepositoryWatch {
    const watch = this.repositories.get(repo) ?? new RepositoryWatch(this, repo);
    this.repositories.set(repo, watch);
    return watch;
  }

  get isIdle(): boolean {
    return (
      this.scheduler.isIdle &&
      this.instances.isIdle &&
      this.planners.isIdle &&
      Object.values(this.state.plans).every(({ mode }) => mode !== 'running')
    );
  }

  /** Returns the number of the last history entry before this action's own. */
  dispatch(plan: string, action: Action): number {
    const before = this.run(plan);
    const plans = before ? { ...this.state.plans, [plan]: before } : this.state.plans;
    const { state, entries } = apply({ ...this.state, plans }, { ...action, plan, at: new Date().toISOString() });
    const run = state.plans[plan];
    if (!run) throw new Error(`The run of ${plan} went missing.`);
    // Each engine reads the plan anew. That must need no room on the disk, since klique clean needs an engine.
    if (entries.length > 0 || !isDeepStrictEqual(run, before)) {
      appendHistory(this.home, run.id, entries);
      this.stored.save(state, plan);
      this.state = this.stored.state;
      announceQuestions(before, run, this.environments.get(run.id));
      announceWait(before, run, this.environments.get(run.id));
      if (run.mode === 'finished') this.forget(run);
      this.emit('changed');
    }
    this.schedule();
    return run.last_entry - entries.length;
  }

  /** Reads the plan and the config again if they have changed on disk. */
  reload(plan: string): void {
    const run = this.state.plans[plan];
    const env = run && this.environments.get(run.id);
    const change = run && env && this.sources.reread(plan, run, env);
    if (!change) return;
    for (const text of change.warnings) this.dispatch(plan, { type: 'noted', key: null, text, isWarning: true });
    this.dispatch(plan, { type: 'plan_read', reading: change.reading });
  }

  /** The ops under way in a checkout that has moved start again in its new place. */
  moveRepo(from: string, to: string): void {
    this.stored.moveRepo(from, to);
    this.state = this.stored.state;
    for (const { id, repo } of Object.values(this.state.plans)) if (repo === to) this.sources.forget(id);
    this.schedule();
    this.emit('changed');
  }

  schedule(): void {
    if (!this.hasStarted) return;
    const jobs = next(this.state).flatMap((intent) => {
      const run = this.state.plans[intent.plan];
      const worktree = run && placeOf(run, intent)?.worktree;
      if (!run || !worktree || !this.environments.get(run.id)) return [];
      const start = (abort: AbortSignal, given: WorktreeLease | null) => perform(this, intent, abort, given);
      return [{ id: `${run.id} ${intent.op} ${run.repo}`, lane: worktree, start }];
    });
    this.scheduler.sync(jobs);
    this.awake.set(Object.values(this.state.plans).some((run) => run.settings.keep_awake && isBusy(run)));
  }

  private forget(run: Run): void {
    this.sources.forget(run.id);
    void this.environments.release(run.id);
  }
}
