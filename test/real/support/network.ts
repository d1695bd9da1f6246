import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';

const LOOPBACK_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
// The second unshare gives up root, which agent CLIs treat differently from a user.
const UNSHARE = [
  ...['--map-root-user', '--net', '/bin/sh', '-c', LOOPBACK_UP, 'sh'],
  ...['unshare', '--map-user=1000', '--map-group=1000'],
];

/** Runs this same command again in a network namespace that has only loopback, and exits as that does. */
export function leaveTheNetwork() {
  if (isLoopbackOnly()) {
    console.log('Network: loopback only.');
    return;
  }
  const probe = spawnSync('unshare', [...UNSHARE, 'true'], { encoding: 'utf8' });
  if (probe.status !== 0) {
    console.log(
      `Notice: this system gives no network namespace (${probe.error?.message ?? probe.stderr.trim()}).\n` +
        "Only the agent CLI's own switches keep it off the network.",
    );
    return;
  }
  process.exit(spawnSync('unshare', [...UNSHARE, ...process.argv], { stdio: 'inherit' }).status ?? 1);
}

export function isLoopbackOnly() {
  return Object.values(networkInterfaces())
    .flat()
    .every(({ internal }) => internal);
}
