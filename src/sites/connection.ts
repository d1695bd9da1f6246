import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { on } from 'node:events';
import { createInterface } from 'node:readline';
import { Duplex } from 'node:stream';
import * as z from 'zod';
import { hasCode, KliqueError, messageOf, unlessRefused } from '../errors.ts';
import { type Channel, newServer, openChannel, refusalIn } from '../protocol/channel.ts';
import type { Environment } from '../system/environment/environment.ts';
import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';
import { MARK, packedBuild, serveCommand } from './install.ts';
import { SITE_METHODS, type SiteMethod, type SiteParams, type SiteReply } from './methods.ts';
import { Streams } from './streams.ts';
import type { Obstacle, Transport } from './transport.ts';

const GREETING_MS = 120_000;
const LAST_WORDS_MS = 500;
const MAX_ERROR_LENGTH = 2000;

/** No connection could be made, or it has broken. */
export class Unreachable extends KliqueError {
  constructor(
    host: string,
    readonly reason: Obstacle,
  ) {
    super(`${host} cannot be reached: ${reason.problem}`, reason.cure, 1);
  }
}

/** One `klique serve` on a site, for as long as the transport's program lasts. */
export class SiteConnection {
  readonly streams = new Streams();
  readonly closed: Promise<Unreachable>;
  private channel: Channel | undefined;
  private reason: Obstacle | undefined;

  private constructor(
    private readonly host: string,
    transport: Transport,
    private readonly child: ChildProcessWithoutNullStreams,
  ) {
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_ERROR_LENGTH);
    });
    child.stdin.on('error', () => {});
    child.on('error', (error) => {
      const problem = hasCode(error, 'ENOENT') ? `${child.spawnfile} is not on PATH here.` : error.message;
      this.reason = { problem, cure: '', isLasting: true };
    });
    // A process that it leaves behind, such as a proxy command, may hold its output open.
    child.once('exit', () => setTimeout(() => this.endStreams(), LAST_WORDS_MS));
    this.closed = new Promise<number | null>((resolve) => child.once('close', resolve)).then(async (code) => {
      this.streams.close();
      const explained = () => transport.explain({ code, stderr });
      return new Unreachable(host, this.reason ?? (await unlessRefused(explained, (error) => error)));
    });
  }

  /** `onChange` hears when a run there may have changed. */
  static async open(host: string, transport: Transport, env: Environment, onChange: () => void) {
    const [program = '', ...args] = await unlessRefused(
      () => transport.argv(serveCommand(transport.folder), false),
      (error) => Promise.reject(new Unreachable(host, error)),
    );
    const connection = new SiteConnection(host, transport, spawn(program, args, { env, cwd: '/' }));
    const giveUp = setTimeout(() => connection.close('Its login did not lead to klique in time.'), GREETING_MS);
    await connection.greet(onChange).finally(() => clearTimeout(giveUp));
    return connection;
  }

  async request<M extends SiteMethod>(method: M, params: SiteParams<M>): Promise<SiteReply<M>> {
    try {
      return SITE_METHODS[method].result.parse(await this.channel?.request(method, params)) as SiteReply<M>;
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal) throw new KliqueError(`On ${this.host}: ${refusal.problem}`, refusal.cure, refusal.exitCode);
      if (this.child.stdout.destroyed) throw await this.closed;
      const fault = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new KliqueError(`klique on ${this.host} gave no usable answer: ${clip(oneLine(fault), 300)}`, '', 1);
    }
  }

  close(problem = 'The connection was closed.'): void {
    this.reason ??= { problem, cure: '' };
    this.child.kill();
    this.endStreams();
  }

  private endStreams(): void {
    for (const stream of [this.child.stdin, this.child.stdout, this.child.stderr]) stream.destroy();
  }

  /** The site says nothing after "ready" until it is asked, so no message is lost between the two readers. */
  private async greet(onChange: () => void): Promise<void> {
    const { stdin, stdout } = this.child;
    const lines = createInterface({ input: stdout });
    stdout.once('close', () => lines.close());
    for await (const [line] of on(lines, 'line', { close: ['close'] })) {
      const said = String(line).startsWith(MARK) ? String(line).slice(MARK.length).trim() : '';
      if (said === 'install') stdin.write(packedBuild());
      if (said.startsWith('lacks ')) this.reason = lacking(clip(oneLine(said), 100));
      if (said !== 'ready') continue;
      lines.close();
      const server = newServer(() => {});
      server.addMethod('read', (params) => this.streams.read(SITE_METHODS.read.params.parse(params).stream));
      server.addMethod('changed', onChange);
      const duplex = Duplex.from({ readable: stdout, writable: stdin });
      this.channel = openChannel(duplex, server);
      stdout.once('close', () => duplex.destroy());
      return;
    }
    throw await this.closed;
  }
}

function lacking(said: string): Obstacle {
  return {
    problem: `It ${said}, as far as its login shell's PATH shows.`,
    cure: 'Install that there. If it is installed, put its folder on that PATH, or for ssh in the host\'s "path".',
    isLasting: true,
  };
}
