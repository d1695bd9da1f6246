import type { ChildProcess } from 'node:child_process';
import { createConnection, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError, messageOf } from '../../errors.ts';
import type { Channel } from '../../protocol/channel.ts';
import { helloSchema, openChannel, refusalIn, waitingSchema } from '../../protocol/channel.ts';
import type { Method, Notice, Params, Reply } from '../../protocol/methods.ts';
import { diskFullError, isFull } from '../../store/disk-space.ts';
import type { Home } from '../../store/home.ts';
import { STATE_FORMAT } from '../../store/state-file.ts';
import { readEnds } from '../../system/files.ts';
import { thisCaller } from '../../system/processes/caller.ts';
import { BUILD } from '../../system/version.ts';
import { lastLines } from '../../text/words.ts';
import type { Context } from '../context.ts';
import { startEngine } from './start-engine.ts';

const START_MS = 30_000;
const START_WHEN_FULL_MS = 5000;
const HELLO_MS = 10_000;

/** The engine heard the request, and said no. */
class Refusal extends KliqueError {}

/** A client's line to the engine. */
export class Connection {
  pid = 0;
  build = '';
  readonly closed: Promise<void>;
  private readonly channel: Channel;

  private constructor(private readonly socket: Socket) {
    this.channel = openChannel(socket);
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
  }

  /** Reaches the engine that is running, of whatever version, if there is one. */
  static async find(home: Home): Promise<Connection | null> {
    home.requirePrivateSockets();
    const socket = await new Promise<Socket | null>((resolve) => {
      const attempt: Socket = createConnection(home.engineSocket, () => resolve(attempt));
      attempt.once('error', () => resolve(null));
    });
    if (!socket) return null;
    const connection = new Connection(socket);
    const giveUp = setTimeout(() => socket.destroy(), HELLO_MS);
    // An engine that is just leaving accepts a connection and drops it.
    const hello = await connection.ask('hello', {}, (reply) => helloSchema.parse(reply)).catch(() => null);
    clearTimeout(giveUp);
    return hello && Object.assign(connection, hello);
  }

  /** Reaches the engine that runs, or a new one. Unless any build will do, one of another build is replaced. */
  static async open(context: Context, takesAnyBuild = false): Promise<Connection> {
    const { home } = context;
    const deadline = performance.now() + (isFull(home.folder) ? START_WHEN_FULL_MS : START_MS);
    let restarter: ChildProcess | undefined;
    while (performance.now() < deadline && !restarter?.exitCode) {
      const connection = await Connection.find(home);
      connection?.channel.addMethod('waiting', (params) => context.onWait?.(waitingSchema.parse(params).text));
      if (connection && (takesAnyBuild || connection.build === BUILD)) return connection;
      if (connection) await connection.shutDown(true);
      // The restarting shell leaves with 0 when another engine still held the lock.
      else if (!restarter || restarter.exitCode === 0) restarter = startEngine(context);
      await sleep(15);
    }
    if (isFull(home.folder)) throw diskFullError(home.folder);
    const log = lastLines(readEnds(home.engineLog, 0, 2000), 4);
    throw new KliqueError(`klique's engine did not start. The end of ${home.engineLog}:`, log, 1);
  }

  async request<M extends Method>(method: M, params: Params<M>): Promise<Reply<M>> {
    // The schemas load only now, since `klique status` asks nothing but hello, and they take a quarter of its time.
    const parse = async (reply: unknown) =>
      (await import('../../protocol/methods.ts')).METHODS[method].result.parse(reply);
    return (await this.ask(method, params, parse)) as Reply<M>;
  }

  /** For a method whose reply is empty, and so needs no schema. */
  async tell<M extends Method>(method: M, params: Params<M>): Promise<void> {
    await this.ask(method, params, () => null);
  }

  private async ask<T>(method: Method, params: object, parse: (reply: unknown) => T): Promise<Awaited<T>> {
    try {
      return await parse(await this.channel.request(method, { ...params, caller: thisCaller() }));
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal) throw new Refusal(refusal.problem, refusal.cure, refusal.exitCode);
      const advice = 'klique status shows whether the request took effect.';
      throw new KliqueError(`klique's engine failed to answer: ${messageOf(error)}`, advice, 1);
    }
  }

  on(notice: Notice, listener: () => void): void {
    this.channel.addMethod(notice, listener);
  }

  /** Resolves when the engine has gone. Its agents go on. */
  async shutDown(replacing: boolean): Promise<void> {
    // Another client may have asked first, and the engine is then gone before it answers.
    await this.request('shutdown', { replacing, format: STATE_FORMAT }).catch((error: unknown) => {
      if (!(error instanceof Refusal)) return;
      this.close();
      throw error;
    });
    await this.closed;
  }

  close(): void {
    this.socket.destroy();
  }
}

/** Makes one request on a connection of its own. */
export async function askEngine<M extends Method>(context: Context, method: M, params: Params<M>): Promise<Reply<M>> {
  const engine = await Connection.open(context);
  return engine.request(method, params).finally(() => engine.close());
}

export async function enginePid(home: Home): Promise<number | null> {
  const engine = await Connection.find(home);
  engine?.close();
  return engine?.pid ?? null;
}
