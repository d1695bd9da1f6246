import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { until } from '../../../support/until.ts';
import { CLUSTER_PROGRAMS, isClusterInstalled } from './install.ts';

// Root in there is nobody out here, so the kernel refuses it this machine's cgroups, sysctls and files.
const ID_MAP = '0 1900000000 65536';

/**
 * Starts the idle machine on which tests boot their clusters. A pod's user needs an id of its own, and only root can map
 * a range of them. The tests are no longer root, so this comes first, and `KLIQUE_MACHINE` tells them where it is.
 */
export async function offerMachine() {
  if (process.env.KLIQUE_MACHINE || !isClusterInstalled() || process.getuid() !== 0) return;
  const doors = mkdtempSync(join(tmpdir(), 'klique-machine-'));
  process.on('exit', () => rmSync(doors, { recursive: true, force: true }));
  const program = [process.execPath, resolve('test/real/support/cluster/machine.mjs'), doors];
  const machine = spawn('unshare', ['--user', '--net', '--keep-caps', ...program], {
    cwd: CLUSTER_PROGRAMS,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const userNamespaceOf = (pid) => readlinkSync(`/proc/${pid}/ns/user`);
  await until('a user namespace', () => userNamespaceOf(machine.pid) !== userNamespaceOf('self'));
  for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${machine.pid}/${map}`, ID_MAP);
  machine.stdin.write('mapped\n');
  await once(machine.stdout, 'data');
  for (const handle of [machine, machine.stdin, machine.stdout]) handle.unref();
  process.env.KLIQUE_MACHINE = doors;
}
