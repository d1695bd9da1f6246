import { mkdirSync } from 'node:fs';
import { Mutex } from 'async-mutex';
import { KliqueError } from '../../errors.ts';
import type { Home } from '../../store/home.ts';
import type { Instance } from '../../store/instances.ts';
import type { StateFile } from '../../store/state-file.ts';
import { Agent } from '../../supervise/agent.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { instanceSessionName, Session } from '../../system/tmux/session.ts';
import { allocatePort } from '../../worktree/ports.ts';
import { type Worktree, type WorktreeSpec, withLease } from '../../worktree/worktree.ts';
import { AD_HOC, type Environments } from '../loop/environments.ts';
import type { InstanceContext } from './context.ts';
import { Monitor } from './monitor.ts';

/** The ad-hoc instances. They have no workflow: each action is asked for by a client, and done in its turn. */
export class Instances {
  readonly monitor: Monitor;
  private readonly queues = new Map<string, Mutex>();
  private readonly running = new Map<string, AbortController>();

  constructor(
    private readonly home: Home,
    private readonly stored: StateFile,
    private readonly environments: Environments,
    private readonly onChange: () => void,
  ) {
    this.monitor = new Monitor(home, () => this.all, environments, onChange);
  }

  get all(): readonly Instance[] {
    return this.stored.instances;
  }

  get isIdle(): boolean {
    return ![...this.queues.values()].some((queue) => queue.isLocked()) && this.monitor.isIdle;
  }

  async start(): Promise<void> {
    if (this.all.length > 0) await this.environments.adopt(AD_HOC);
    await this.monitor.start();
  }

  get(id: string): Instance {
    const instance = this.all.find((candidate) => candidate.id === id);
    if (!instance) throw new KliqueError('That instance is gone.', 'klique ls lists those that there are.', 1);
    return instance;
  }

  save(instances: Instance[]): void {
    this.stored.saveInstances(instances);
    this.onChange();
  }

  /** Cuts short what is being done to it, such as a set-up that hangs. */
  interrupt(id: string): void {
    this.running.get(id)?.abort(new KliqueError('The instance is being killed.', '', 1));
  }

  /** Runs an action after those before it, under the worktree's lease. `busy` is what the list shows meanwhile. */
  enqueue<T>(id: string, busy: string, env: Environment, action: (context: InstanceContext) => Promise<T>): Promise<T> {
    const queue = this.queues.get(id) ?? new Mutex();
    this.queues.set(id, queue);
    return queue.runExclusive(async () => {
      const controller = new AbortController();
      const spec = this.worktreeOf(this.get(id), env, controller.signal);
      this.running.set(id, controller);
      this.monitor.set(id, { busy });
      try {
        mkdirSync(spec.folder, { recursive: true, mode: 0o700 });
        return await withLease(this.home.instance(id, 'worktree.lock'), spec, (worktree) =>
          action(this.contextOf(worktree)),
        );
      } finally {
        this.running.delete(id);
        await this.monitor.release(id);
      }
    });
  }

  private worktreeOf(instance: Instance, env: Environment, abort: AbortSignal): WorktreeSpec {
    const { id, repo, worktree: path, branch } = instance;
    return {
      repo,
      path,
      branch,
      abort,
      owner: id,
      setupPin: `${id}/setup`,
      folder: this.home.instance(id),
      env: { ...env, KLIQUE_PORT: allocatePort(this.home, path) },
      sandbox: this.home.sandbox(instance.sandbox),
      timeoutMs: instance.timeout_seconds * 1000,
      note: (detail) => this.monitor.set(id, { detail }),
    };
  }

  private contextOf(worktree: Worktree): InstanceContext {
    const { home, monitor, environments } = this;
    const { owner: id, runner, folder, env } = worktree;
    const host = new Session(environments.tmux, instanceSessionName(id));
    const readyHost = () => environments.set(AD_HOC, env);
    const current = () => this.get(id);
    return {
      home,
      monitor,
      worktree,
      agent: new Agent({ host, runner, folder, tag: id, bin: home.bin, readyHost }),
      get instance() {
        return current();
      },
      update: (changes) => this.save(this.all.map((one) => (one.id === id ? { ...one, ...changes } : one))),
      forget: () => this.save(this.all.filter((one) => one.id !== id)),
    };
  }
}
