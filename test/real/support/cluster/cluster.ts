import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { CLUSTER_PROGRAMS, IMAGE } from './install.ts';

export const KUBECTL = join(CLUSTER_PROGRAMS, 'bin', 'kubectl');
const END_OF_OUTPUT = 'exit code of the command: ';

/** A real etcd, API server, scheduler, controller manager, containerd and kubelet. `stop` leaves nothing of them. */
export async function bootCluster() {
  if (!process.env.KLIQUE_MACHINE)
    throw new Error('These tests need root on Debian, with micromamba on PATH, and a network for their first run.');
  const cluster = new Cluster(process.env.KLIQUE_MACHINE);
  await cluster.onNode(`IMAGE=${IMAGE}\n${readFileSync('test/real/support/cluster/boot.sh', 'utf8')}`);
  return cluster;
}

class Cluster {
  constructor(doors) {
    this.doors = doors;
    this.shell = connect(join(doors, 'shell'));
    this.lines = createInterface({ input: this.shell })[Symbol.asyncIterator]();
    this.turn = Promise.resolve();
  }

  /** Runs shell lines as the node's root, whose kubectl is the administrator's. Rejects if the last of them fails. */
  onNode(script) {
    const result = this.turn.then(async () => {
      this.shell.write(`{\n${script}\n} < /dev/null\nprintf '\\n${END_OF_OUTPUT}%s\\n' $?\n`);
      const output = [];
      for (let line = await this.lines.next(); !line.done; line = await this.lines.next()) {
        if (line.value === `${END_OF_OUTPUT}0`) return output.join('\n').trim();
        output.push(line.value);
        if (line.value.startsWith(END_OF_OUTPUT)) break;
      }
      throw new Error(`On the node, this failed:\n${script.slice(-300)}\n${output.join('\n')}`);
    });
    this.turn = result.catch(() => {});
    return result;
  }

  /** A port on the tests' own loopback that leads to the API server, over a line that can be cut and mended. */
  async openLine() {
    const sockets = new Set();
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      sockets.add(socket.on('close', () => sockets.delete(socket)));
      pipeline(socket, connect({ path: join(this.doors, 'api'), allowHalfOpen: true }), socket, () => {});
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    return {
      port,
      cut() {
        server.close();
        for (const socket of sockets) socket.destroy();
      },
      mend: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    };
  }

  /** It has the contexts `admin`, `person` and `stranger`. The last has no rights, and is the current one. */
  async kubeconfig({ port }) {
    const authority = Buffer.from(await this.onNode('cat cert.pem')).toString('base64');
    const names = ['admin', 'person', 'stranger'];
    const tokens = await Promise.all(names.map((name) => this.onNode(`cat ${name}.token`)));
    return JSON.stringify({
      clusters: [
        { name: 'c', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': authority } },
      ],
      users: names.map((name, index) => ({ name, user: { token: tokens[index] } })),
      contexts: names.map((name) => ({ name, context: { cluster: 'c', user: name } })),
      'current-context': 'stranger',
    });
  }

  async stop() {
    this.shell.end();
    await once(this.shell.resume(), 'close');
  }
}
