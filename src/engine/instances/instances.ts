import { closeSync, mkdirSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import type { Instance } from '../../store/instances.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { instanceSessionName, Session } from '../../system/tmux/session.ts';
import { takeLock, type WorktreeContext } from '../../worktree/context.ts';
import { allocatePort } from '../../worktree/ports.ts';
import type { Engine } from '../engine.ts';
import { AD_HOC } from '../loop/environments.ts';
import { Monitor } from './monitor.ts';

/** One action on an instance. */
export interface InstanceContext extends WorktreeContext {
  engine: Engine;
  session: Session;
  /** As it is stored now. */
  readonly instance: Instance;
  update(changes: Partial<Instance>): void;
}

/** The ad-hoc instances. They have no workflow: each action is asked for by a client, and done in its turn. */
export class Instances {
  readonly monitor: Monitor;
  private readonly queues = new Map<string, Promise<unknown>>();
  private readonly running = new Map<string, AbortController>();

  constructor(private readonly engine: Engine) {
    this.monitor = new Monitor(engine);
  }

  get all(): readonly Instance[] {
    return this.engine.stored.instances;
  }

  get isIdle(): boolean {
    return this.queues.size === 0 && this.monitor.isIdle;
  }

  async start(): Promise<void> {
    if (this.all.length > 0) await this.engine.environments.adopt(AD_HOC);
    await this.monitor.start();
  }

  get(id: string): Instance {
    const instance = this.all.find((candidate) => candidate.id === id);
    if (!instance) throw new KliqueError('That instance is gone.', 'klique ls lists those that there are.', 1);
    return instance;
  }

  save(instances: Instance[]): void {
    this.engine.stored.saveInstances(instances);
    this.engine.emit('changed');
  }

  update(id: string, changes: Partial<Instance>): void {
    this.save(this.all.map((instance) => (instance.id === id ? { ...instance, ...changes } : instance)));
  }

  /** Cuts short what is being done to it, such as a set-up that hangs. */
  interrupt(id: string): void {
    this.running.get(id)?.abort(new KliqueError('The instance is being killed.', '', 1));
  }

  /** Runs an action after those before it, under the worktree's lock. `busy` is what the list shows meanwhile. */
  enqueue<T>(id: string, busy: string, env: Environment, action: (job: InstanceContext) => Promise<T>): Promise<T> {
    const result = (this.queues.get(id) ?? Promise.resolve()).then(() => this.perform(id, busy, env, action));
    const settled: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.queues.get(id) === settled && this.queues.delete(id),
    );
    this.queues.set(id, settled);
    return result;
  }

  private async perform<T>(
    id: string,
    busy: string,
    env: Environment,
    action: (job: InstanceContext) => Promise<T>,
  ): Promise<T> {
    const { engine, monitor } = this;
    const { repo, worktree, timeout_seconds: seconds } = this.get(id);
    const controller = new AbortController();
    const place = {
      home: engine.home,
      repo,
      worktree,
      env: { ...env, KLIQUE_PORT: allocatePort(engine.home, worktree) },
      folder: engine.home.instance(id),
      timeoutMs: seconds * 1000,
    };
    const note = (detail: string) => monitor.set(id, { detail });
    const current = () => this.get(id);
    this.running.set(id, controller);
    monitor.set(id, { busy });
    let lock: number | undefined;
    try {
      mkdirSync(place.folder, { recursive: true, mode: 0o700 });
      lock = await takeLock(engine.home.instance(id, 'worktree.lock'), place.timeoutMs, controller.signal, note);
      return await action({
        ...place,
        engine,
        lock,
        note,
        abort: controller.signal,
        session: new Session(engine.tmux, instanceSessionName(id)),
        get instance() {
          return current();
        },
        get branch() {
          return current().branch;
        },
        update: (changes) => this.update(id, changes),
      });
    } finally {
      if (lock !== undefined) closeSync(lock);
      this.running.delete(id);
      await monitor.release(id);
    }
  }
}
