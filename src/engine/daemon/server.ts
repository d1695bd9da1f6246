import { chmodSync, existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import type { Channel } from '../../protocol/channel.ts';
import { openChannel } from '../../protocol/channel.ts';
import type { Notice } from '../../protocol/methods.ts';
import type { Engine } from '../engine.ts';
import { logFault } from '../log.ts';
import { handlers } from './handlers.ts';

const IDLE_CHECK_MS = 200;
// This is long enough for the client that started the engine to reach it.
const FIRST_CLIENT_MS = 3000;

/** Serves clients until it is told to stop, or has neither a run nor a client. */
export function serve(engine: Engine): void {
  const { engineSocket } = engine.home;
  const clients = new Set<Channel>();
  let hasHadClient = false;
  let isLeaving = false;
  const tell = (notice: Notice) => {
    for (const client of clients) client.notify(notice, {});
  };

  const leave = async () => {
    if (isLeaving) return;
    isLeaving = true;
    server.close();
    await engine.windUp();
    // A run that is not running gets a new environment from the client that next acts on it.
    if (engine.isIdle) await engine.environments.releaseAll().catch((error) => logFault('Leaving', error));
    setImmediate(() => process.exit(0));
  };

  const rpc = handlers(engine, ({ replacing }) => {
    if (!replacing) tell('stopping');
    void leave();
  });
  const server = createServer((socket) => {
    const client = openChannel(socket, rpc);
    clients.add(client);
    hasHadClient = true;
    socket.on('close', () => clients.delete(client));
  });
  // This engine holds the lock, so a socket that is there is a dead one's.
  rmSync(engineSocket, { force: true });
  const listen = () => server.listen(engineSocket, () => chmodSync(engineSocket, 0o600));
  listen();

  engine.runs.on('changed', () => tell('changed'));
  process.on('SIGTERM', leave);
  const born = performance.now();
  setInterval(() => {
    // With its folder gone it has neither its lock nor its state, and a second engine could start beside it.
    if (!existsSync(engine.home.engineLock)) process.exit(0);
    // Systems clear out /tmp, where the socket of a long KLIQUE_HOME lies.
    if (server.listening && !existsSync(engineSocket)) {
      engine.home.create();
      server.close();
      listen();
    }
    const mayLeave = hasHadClient || performance.now() - born > FIRST_CLIENT_MS;
    if (mayLeave && clients.size === 0 && rpc.pending === 0 && engine.isIdle) void leave();
  }, IDLE_CHECK_MS);
}
