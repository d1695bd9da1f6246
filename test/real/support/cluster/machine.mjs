// The machine that a test cluster runs on. It lives in a user and a network namespace of its own, and has two doors,
// both unix sockets: a root shell, and the API server's port. It ends when its standard input does.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [doors] = process.argv.slice(2);
const PATH = '/usr/sbin:/usr/bin:/sbin:/bin';
// The shell is process 1 of its namespaces. When it ends, the kernel ends every server and pod, and drops every mount.
const SHELL = ['--pid', '--mount', '--uts', '--ipc', '--fork', '--kill-child', '--mount-proc', 'bash'];

const servers = {
  shell: createServer({ pauseOnConnect: true }, (socket) => {
    spawn('unshare', SHELL, { env: { PATH }, stdio: [socket, socket, socket] }).on('exit', () => socket.destroy());
  }),
  api: createServer({ allowHalfOpen: true }, (socket) => {
    pipeline(socket, connect({ port: 6443, host: '127.0.0.1', allowHalfOpen: true }), socket, () => {});
  }),
};

// The first line says that the user ids are mapped.
await once(process.stdin, 'data');
for (const [name, server] of Object.entries(servers)) await once(server.listen(join(doors, name)), 'listening');
process.setgroups([]);
process.setgid(0);
process.setuid(0);
process.stdin.on('end', () => process.exit()).resume();
console.log('ready');
