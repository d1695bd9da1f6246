import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import type { Home } from '../../store/home.ts';
import { BUILD } from '../../system/version.ts';
import { Connection } from './connection.ts';

const RETRY_MS = 200;
const SUPERVISOR_MS = 3000;

export type EngineState = 'starting' | 'up' | 'lost' | 'stopped' | 'replaced';

/** A screen's lasting line to the engine. It outlives any number of engines, and never fights for one. */
export class EngineLink {
  state: EngineState = 'starting';
  problem: string | null = null;

  constructor(
    private readonly home: Home,
    private readonly onChange: () => void,
  ) {}

  async keep(): Promise<never> {
    for (let lostAt = Number.NEGATIVE_INFINITY; ; await sleep(this.state === 'lost' ? RETRY_MS : 5 * RETRY_MS)) {
      // An engine that the person stopped or replaced is only looked for. One that died gets its supervisor's time.
      const mayStart =
        this.state !== 'stopped' && this.state !== 'replaced' && performance.now() - lostAt > SUPERVISOR_MS;
      const connection = await (mayStart ? Connection.open(this.home) : Connection.find(this.home)).catch((error) => {
        this.become('stopped', messageOf(error));
        return null;
      });
      if (connection?.build === BUILD) {
        await this.follow(connection);
        lostAt = performance.now();
      } else if (connection) {
        connection.close();
        this.become('replaced');
      }
    }
  }

  private async follow(connection: Connection): Promise<void> {
    let isStopping = false;
    connection.on('changed', this.onChange);
    connection.on('stopping', () => {
      isStopping = true;
    });
    this.become('up');
    await connection.closed;
    this.become(isStopping ? 'stopped' : 'lost');
  }

  private become(state: EngineState, problem: string | null = null): void {
    [this.state, this.problem] = [state, problem];
    this.onChange();
  }
}
