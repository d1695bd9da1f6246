import { CutShort } from '../../errors.ts';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import type { TmuxServer } from '../../system/tmux/server.ts';
import { escapeRegExp } from '../../text/regexp.ts';

/** This stands in for a run's id: the ad-hoc instances share the environment of the last client that started one. */
export const AD_HOC = 'adhoc';

/**
 * Each run's environment. It holds secrets, so it is kept only in memory: here, and in the tmux server, where the
 * next engine finds it. After a reboot both are gone, and the run waits for `klique run`.
 */
export class Environments {
  private readonly byRun = new Map<string, Environment>();
  private readonly headless = new Set<string>();

  constructor(
    readonly tmux: TmuxServer,
    private readonly home: Home,
  ) {}

  get(runId: string): Environment | undefined {
    return this.byRun.get(runId);
  }

  /** A headless run's is only here, so after a crash a client has to bring it again. */
  async set(runId: string, env: Environment, isHeadless = false): Promise<void> {
    const hold = async () => {
      await this.ensureInTmux();
      await this.tmux.keepEnvironment(runId, env);
    };
    if (isHeadless) this.headless.add(runId);
    else this.headless.delete(runId);
    if (!isHeadless)
      await hold().catch((error: unknown) => (error instanceof CutShort ? hold() : Promise.reject(error)));
    this.byRun.set(runId, env);
  }

  /** Points the paths that led into a repository at its new place. */
  async followMove(runId: string, from: string, to: string): Promise<void> {
    const env = this.get(runId);
    if (!env) return;

    // A path starts a value, a word or an item of a list, or follows a flag such as -I.
    const paths = new RegExp(`(?<=^|[\\s:;,='"]|(?:^|\\s)-[A-Za-z]+|://)${escapeRegExp(from)}(?=$|[/\\s:;,'"])`, 'g');
    const moved = Object.entries(env).map(([name, value]) => [name, value.replace(paths, () => to)] as const);
    if (moved.some(([name, value]) => value !== env[name]))
      await this.set(runId, Object.fromEntries(moved), this.headless.has(runId));
  }

  /** Starts the tmux server if it has gone, and gives it the environments again. */
  async ensureInTmux(): Promise<void> {
    await this.tmux.start(this.home.path('tmux.conf'));
    for (const [runId, env] of this.byRun) if (!this.headless.has(runId)) await this.tmux.keepEnvironment(runId, env);
  }

  async adopt(runId: string): Promise<Environment | null> {
    const env = await this.tmux.keptEnvironment(runId);
    if (env) this.byRun.set(runId, env);
    return env;
  }

  /** Lets the tmux server go too, once it has no session. */
  async releaseAll(): Promise<void> {
    for (const runId of [...this.byRun.keys()]) await this.release(runId);
    await this.tmux.retire();
  }

  async release(runId: string): Promise<void> {
    this.headless.delete(runId);
    if (this.byRun.delete(runId)) await this.tmux.dropEnvironment(runId);
  }
}
