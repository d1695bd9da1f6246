import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { Home } from '../../src/store/home.ts';
import { findProgram } from '../../src/system/environment/environment.ts';

const DISK_MB = 8;
const UNSHARE = ['--map-root-user', '--mount'];
// The shell's own folder stays the one under the mount, so its files can be copied onto the new disk.
const MOUNT = `for folder; do cd "$folder" && mount -t tmpfs -o size=${DISK_MB}m tmpfs "$folder" && cp -a ./. "$folder" || exit; done
cd /; echo mounted; exec env -i cat`;

const env = { PATH: process.env.PATH };
const nsenter = findProgram('nsenter', env, '/');

export function canMount() {
  return (
    nsenter !== null &&
    spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp'], { env }).status === 0
  );
}

/** Moves KLIQUE_HOME and the repository to a small disk each, in a mount namespace that only this box sees. */
export async function onSmallDisks(box) {
  const folders = { home: box.home.folder, repo: box.repo };
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', MOUNT, 'sh', ...Object.values(folders)], { env });
  const [output] = await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')]);
  if (String(output) !== 'mounted\n') throw new Error(`The disks could not be mounted: ${output}`);
  // The box reaches its engine through the holder, so it has to go first.
  onTestFinished(() => box.destroy().finally(() => holder.kill()));

  const inside = (path) => `/proc/${holder.pid}/root${path}`;
  const enter = [nsenter, '--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  box.within = (cwd, argv) => [...enter, '/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv];
  box.home = new Home(inside(folders.home));
  const disk = (folder) => ({
    folder,
    fill() {
      try {
        writeFileSync(inside(`${folder}/filler`), Buffer.alloc(DISK_MB * 2 ** 20));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(inside(`${folder}/filler`)),
  });
  return { home: disk(folders.home), repo: disk(folders.repo), root: inside(box.root) };
}
