import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { BUILD } from '../../system/version.ts';
import type { Context } from '../context.ts';
import { PATIENT_MS, refreshFarRuns } from '../far/reach.ts';
import { Connection } from './connection.ts';

const RETRY_MS = 50;
const LOOK_MS = 1000;
/** The shell that restarts an engine gets this long, before the link starts one itself. */
const RESTART_MS = 3000;

export type EngineState = 'unknown' | 'up' | 'lost' | 'stopped' | 'replaced';

interface LinkOptions {
  /** The link begins with this connection. */
  first?: Connection;
  /** The link gives up after it has started this many engines in place of dead ones. */
  maxRestarts?: number;
  /** Any engine will do, of whatever version, and one that was stopped is started again. */
  needsAnyEngine?: boolean;
}

/** A lasting line to the engine. It outlives any number of engines, and never fights another version for one. */
export class EngineLink {
  state: EngineState = 'unknown';
  /** Why no engine could be started. */
  failure: unknown = null;
  /** Each is called when the saved state or the link's own may have changed. */
  readonly listeners = new Set<() => void>();
  connection: Connection | null = null;
  private readonly closing = new AbortController();
  private restarts = 0;

  constructor(
    private readonly context: Context,
    private readonly options: LinkOptions = {},
  ) {
    void this.keep();
  }

  close(): void {
    this.closing.abort();
    this.connection?.close();
  }

  private async keep(): Promise<void> {
    const { signal } = this.closing;
    for (let { first } = this.options, lostAt = 0; !signal.aborted; first = undefined) {
      try {
        this.connection = first ?? (await this.reach(lostAt));
        if (this.connection && !signal.aborted) await this.follow(this.connection);
        if (this.connection) lostAt = performance.now();
        this.connection?.close();
      } catch (error) {
        this.become('stopped', error);
      }
      await sleep(this.state === 'lost' ? RETRY_MS : LOOK_MS, null, { signal }).catch(() => null);
    }
  }

  /** An engine that the person stopped or replaced is only looked for. */
  private async reach(lostAt: number): Promise<Connection | null> {
    const { context, options } = this;
    if (this.state === 'unknown') return Connection.open(context);
    const found = await Connection.find(context.home);
    const isOverdue = this.state === 'lost' && performance.now() - lostAt > RESTART_MS;
    if (found || !(isOverdue || options.needsAnyEngine)) return found;
    if (++this.restarts <= (options.maxRestarts ?? Number.POSITIVE_INFINITY))
      return Connection.open(context, options.needsAnyEngine);
    const problem = `klique's engine keeps dying. ${context.home.engineLog} says why.`;
    throw new KliqueError(problem, 'The work so far is kept.', 1);
  }

  private async follow(connection: Connection): Promise<void> {
    const { needsAnyEngine } = this.options;
    if (connection.build !== BUILD && !needsAnyEngine) return this.become('replaced');
    let isStopping = false;
    connection.on('changed', () => this.become('up'));
    connection.on('stopping', () => {
      isStopping = true;
    });
    this.become('up');
    // A new engine follows no far run until a client has given it an environment for that.
    void refreshFarRuns(this.context, PATIENT_MS, connection);
    await connection.closed;
    this.become(isStopping && !needsAnyEngine ? 'stopped' : 'lost');
  }

  private become(state: EngineState, failure: unknown = null): void {
    [this.state, this.failure] = [state, failure];
    for (const listener of this.listeners) listener();
  }
}
