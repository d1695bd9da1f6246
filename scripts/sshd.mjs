// A real sshd on loopback, for the tests and the benchmarks. It is Debian's, unpacked and never installed. It has keys,
// a config and an account of its own, so neither it nor its client reads anything of this machine's.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { root } from './dependencies.mjs';

const PACKAGES = 'openssh-server openssh-client libwrap0 libnsl2 libnss-wrapper fish fish-common libpcre2-32-0 tcsh';
export const UNPACKED = join(root, '.cache', 'real', 'sshd');

/** Stands in for an account's shell, where a real one would read this machine's /etc/profile. */
export const LOGIN_SHELL = '#!/bin/sh\nif [ "$1" = -l ]; then shift; . "$HOME/.profile"; fi\nexec /bin/sh "$@"\n';

export function hasSshd() {
  return existsSync(join(UNPACKED, 'installed'));
}

/** It needs a network, and Debian or Ubuntu after "apt-get update". */
export function installSshd() {
  if (hasSshd()) return;
  console.log(`Installing sshd into ${UNPACKED}`);
  rmSync(UNPACKED, { recursive: true, force: true });
  mkdirSync(UNPACKED, { recursive: true });
  execFileSync('apt-get', ['download', '-qq', ...PACKAGES.split(' ')], { cwd: UNPACKED, stdio: 'inherit' });
  for (const file of readdirSync(UNPACKED)) execFileSync('dpkg', ['-x', file, '.'], { cwd: UNPACKED });
  writeFileSync(join(UNPACKED, 'installed'), '');
}

export function libraries() {
  const folder = join(UNPACKED, 'usr', 'lib');
  return join(folder, readdirSync(folder).find((name) => name.includes('-linux-')) ?? '');
}

/**
 * Starts a server whose one account has this home and shell. `client(port)` is a script to put on PATH as `ssh`, to which
 * every host is that port of loopback.
 * @param {string} folder @param {{ home: string, shell: string, variables?: Record<string, string> }} account
 */
export async function startSshd(folder, { home, shell, variables = {} }) {
  const path = (/** @type {string} */ name) => join(folder, name);
  // Started by root, sshd would need a folder under /run and an account of its own. So it is made to see another user.
  const asUser = process.getuid?.() === 0 ? ['unshare', '--map-user=1000', '--map-group=1000'] : [];
  const [uid, gid] = asUser.length > 0 ? [1000, 1000] : [process.getuid?.(), process.getgid?.()];
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(path('passwd'), `far:x:${uid}:${gid}::${home}:${shell}\nroot:x:0:0::${folder}:/bin/false\n`);
  writeFileSync(path('group'), `far:x:${gid}:\n`);
  const env = {
    LD_LIBRARY_PATH: libraries(),
    LD_PRELOAD: join(libraries(), 'libnss_wrapper.so'),
    NSS_WRAPPER_PASSWD: path('passwd'),
    NSS_WRAPPER_GROUP: path('group'),
  };
  for (const key of ['host-key', 'key'])
    execFileSync(join(UNPACKED, 'usr/bin/ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-f', path(key)], { env });
  writeFileSync(path('known_hosts'), `far ${readFileSync(path('host-key.pub'), 'utf8')}`);

  const port = await freePort();
  const given = Object.entries({ LD_LIBRARY_PATH: libraries(), ...variables }).map(
    ([name, value]) => `"${name}=${value}"`,
  );
  const settings = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${path('host-key')}`, `AuthorizedKeysFile ${path('key.pub')}`],
    ...['PidFile none', 'StrictModes no', 'UsePAM no', 'UseDNS no', 'PermitUserRC no', 'PrintLastLog no'],
    ...[
      'PasswordAuthentication no',
      'KbdInteractiveAuthentication no',
      'AllowTcpForwarding no',
      `SetEnv ${given.join(' ')}`,
    ],
    // It would take any variable, so that a test sees one that is sent.
    'AcceptEnv *',
  ];
  writeFileSync(path('sshd_config'), `${settings.join('\n')}\n`);
  const [program = '', ...args] = [...asUser, join(UNPACKED, 'usr/sbin/sshd'), '-D', '-e', '-f', path('sshd_config')];
  const server = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  /** @type {string[]} */
  const log = [];
  await new Promise((resolve, reject) => {
    createInterface({ input: server.stderr }).on(
      'line',
      (line) => log.push(line) && /listening/.test(line) && resolve(null),
    );
    server.once('close', () => reject(new Error(`sshd has ended:\n${log.join('\n')}`)));
  });

  const client = (through = port) => {
    const options = [
      ...['HostName=127.0.0.1', `Port=${through}`, 'User=far', 'HostKeyAlias=far', 'StrictHostKeyChecking=yes'],
      ...[`UserKnownHostsFile=${path('known_hosts')}`, 'GlobalKnownHostsFile=/dev/null'],
      ...[`IdentityFile=${path('key')}`, 'IdentitiesOnly=yes', 'IdentityAgent=none'],
    ];
    const exports = Object.entries(env).map(([name, value]) => `${name}='${value}'`);
    const ssh = `'${join(UNPACKED, 'usr/bin/ssh')}' -F none ${options.map((option) => `-o '${option}'`).join(' ')}`;
    return `#!/bin/sh\nexport ${exports.join(' ')}\nexec ${ssh} "$@"\n`;
  };
  return { port, log, client, stop: () => server.kill() };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  await once(server.close(), 'close');
  return port;
}
