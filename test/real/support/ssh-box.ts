import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { LOGIN_SHELL, startSshd } from '../../../scripts/sshd.mjs';
import { withFarHost } from '../../support/far-host.ts';

/** A box whose host "spare" is a real sshd, behind a wire that the test can cut or silence. */
export async function sshBox({ shell = undefined, ...options } = {}) {
  const { box, far } = withFarHost(options);
  const home = join(box.root, 'far');
  box.write('../far/shell', LOGIN_SHELL);
  const variables = { BOX: box.root, PATH: '/nowhere' };
  const sshd = await startSshd(join(box.root, 'sshd'), { home, shell: shell ?? join(home, 'shell'), variables });
  const wire = await startWire(sshd.port);
  onTestFinished(() => {
    wire.close();
    sshd.stop();
  });
  box.write('../bin/ssh', sshd.client(wire.port));
  return { box, far, sshd, wire };
}

async function startWire(target) {
  const sockets = new Set();
  let state = 'whole';
  const server = createServer((near) => {
    if (state === 'cut') return void near.destroy();
    const ends = state === 'silent' ? [near] : [near, connect(target, '127.0.0.1')];
    for (const socket of ends) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => ends.map((end) => sockets.delete(end) && end.destroy()));
    }
    if (ends[1]) near.pipe(ends[1]).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dropAll = () => [...sockets].map((socket) => socket.destroy());
  return {
    port: server.address().port,
    cut() {
      state = 'cut';
      dropAll();
    },
    /** Nothing gets through, and neither end is told. */
    silence() {
      state = 'silent';
      for (const socket of sockets) socket.unpipe().pause();
    },
    /** The connections that were silenced stay so. */
    mend() {
      state = 'whole';
    },
    close() {
      server.close();
      dropAll();
    },
  };
}
