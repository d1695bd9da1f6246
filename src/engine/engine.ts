import type { Home } from '../store/home.ts';
import { StateFile } from '../store/state-file.ts';
import { TmuxServer } from '../system/tmux/server.ts';
import { isBusy, next } from '../workflow/next.ts';
import { isRunningOrQueued } from '../workflow/queries.ts';
import { isPolling } from '../workflow/watch/watching.ts';
import type { WorktreeLease } from '../worktree/lease.ts';
import { KeepAwake } from './daemon/keep-awake.ts';
import { Instances } from './instances/instances.ts';
import { Environments } from './loop/environments.ts';
import { perform, subjectOfIntent } from './loop/perform.ts';
import { putWorkBack, tasksOnMixedTrees } from './loop/put-work-back.ts';
import { Runs } from './loop/runs.ts';
import { Scheduler } from './loop/scheduler.ts';
import { Planners } from './planner/planners.ts';
import { moveQueues } from './queue/turns.ts';
import { Sites } from './sites/sites.ts';
import { noteEnvironment } from './start/resumed-environment.ts';
import { Poller } from './watch/poller.ts';

const RELOAD_MS = 500;
const ENVIRONMENT_WAIT_MS = 10_000;

/** Puts the engine's parts together, and keeps the ops that run equal to those that the state calls for. */
export class Engine {
  readonly stored: StateFile;
  readonly tmux: TmuxServer;
  readonly environments: Environments;
  readonly runs: Runs;
  readonly instances: Instances;
  readonly planners: Planners;
  readonly sites: Sites;
  private readonly scheduler = new Scheduler<WorktreeLease>();
  private readonly awake = new KeepAwake();
  /** The worktrees in which no op is to run any more. */
  private closed: string[] = [];

  constructor(readonly home: Home) {
    this.stored = new StateFile(home);
    this.tmux = new TmuxServer(home.tmuxSocket);
    this.environments = new Environments(this.tmux, home);
    this.runs = new Runs(home, this.stored, this.environments);
    this.instances = new Instances(home, this.stored, this.environments, () => this.runs.emit('changed'));
    this.planners = new Planners(home, this.environments);
    this.sites = new Sites(this.runs);
  }

  /** Recovery is the ordinary loop: each op looks at the world before it acts. */
  async start(): Promise<void> {
    const { runs, environments } = this;
    for (const [plan, run] of Object.entries(runs.unfinished)) {
      const env = await environments.adopt(run.id);
      const needsOne = isRunningOrQueued(run) || run.finishing.length > 0;
      const pause = () => {
        if (runs.unfinished[plan] && !environments.get(run.id))
          runs.dispatch(plan, { type: 'paused', why: 'environment_lost' });
      };
      // A client that is following a headless run brings its environment back.
      if (!env && needsOne && run.flags.headless) setTimeout(pause, ENVIRONMENT_WAIT_MS);
      else if (!env && needsOne) pause();
      runs.reload(plan);
      await noteEnvironment(runs, plan);
    }
    await putWorkBack(runs);
    await this.instances.start();
    await this.planners.start();
    runs.on('applied', () => this.schedule());
    runs.on('applied', () => moveQueues(runs));
    this.schedule();
    setInterval(() => {
      for (const [plan, { id, repo }] of Object.entries(runs.unfinished)) {
        const env = environments.get(id);
        if (env) runs.repository(repo).poll(env);
        runs.reload(plan);
      }
      moveQueues(runs);
    }, RELOAD_MS);
  }

  /** Before the engine ends. Any other op is safe to leave as it stands. */
  async windUp(): Promise<void> {
    this.closed = tasksOnMixedTrees(this.runs).map(({ task }) => task.work.worktree);
    if (this.closed.length === 0) return;
    this.schedule();
    await putWorkBack(this.runs);
  }

  get isIdle(): boolean {
    const isResting = !Object.values(this.runs.unfinished).some(isRunningOrQueued);
    return isResting && this.scheduler.isIdle && this.instances.isIdle && this.planners.isIdle && this.sites.isIdle;
  }

  schedule(): void {
    const { state } = this.stored;
    const wanted = next(state).flatMap((intent) => {
      const run = state.plans[intent.plan];
      const lane = run && subjectOfIntent(run, intent)?.path;
      if (!run || !lane || this.closed.includes(lane) || !this.environments.get(run.id)) return [];
      const start = (abort: AbortSignal, lease: WorktreeLease | null) => perform(this.runs, intent, abort, lease);
      return [{ id: `${run.id} ${intent.op} ${run.repo}`, lane, start }];
    });
    const pollers = Object.entries(state.plans)
      .filter(([, run]) => isPolling(run) && this.environments.get(run.id))
      .map(([plan, { id, repo }]) => {
        const start = (abort: AbortSignal) => new Poller(this.runs, plan, abort).poll().then(() => null);
        return { id: `${id} watch ${repo}`, lane: `${id} watch`, start };
      });
    this.scheduler.sync([...wanted, ...pollers]);
    this.awake.set(Object.values(state.plans).some((run) => run.settings.keep_awake && isBusy(run)));
  }
}
