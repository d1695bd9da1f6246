import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { installSshd, LOGIN_SHELL, startSshd } from '../scripts/sshd.mjs';
import { ratio, timeInTurns } from './figures.mjs';
import { Scratch, tasks } from './scratch.mjs';

/** Two repositories run the same plan: one here, and one over a real sshd on loopback. Then that host goes silent. */
export async function farRun() {
  installSshd();
  const both = [0, 1].map(() => new Scratch({ 'docs/plans/now.md': tasks(12) }));
  const [here, sender] = /** @type {[Scratch, Scratch]} */ (both);
  const home = join(sender.root, 'far');
  sender.write('far/shell', LOGIN_SHELL);
  sender.write('far/.profile', `export PATH='${sender.env.PATH}' LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1\n`);
  sender.write(
    'k/config.json',
    JSON.stringify({ default_program: 'idle-agent', hosts: { spare: { kind: 'ssh', folder: 's' } } }),
  );
  const sshd = await startSshd(join(sender.root, 'sshd'), { home, shell: join(home, 'shell') });
  // While the commands are timed, the kernel takes its connections and nothing answers, which is the slowest way to fail.
  const silent = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const status = (/** @type {Scratch} */ scratch, /** @type {RegExp} */ expected) => () => {
    const output = scratch.run('klique', 'status');
    if (!expected.test(output)) throw new Error(`klique status does not say ${expected}:\n${output}`);
  };
  const local = status(here, /now\.md {2}0\/12 done, running/);
  try {
    sender.write('bin/ssh', sshd.client());
    here.run('klique', 'run', '--yes', '--detach');
    sender.run('klique', 'run', '--yes', '--detach', '--on', 'spare');
    const [near = 0, far = 0] = timeInTurns([local, status(sender, /now\.md@spare {2}0\/12 done, running/)]);

    sender.write('bin/ssh', sshd.client(/** @type {import('node:net').AddressInfo} */ (silent.address()).port));
    const unreachable = status(sender, /unreachable since/);
    const stopEngine = () => sender.run('klique', 'engine', 'stop');
    const [base = 0, , cold = 0, warm = 0] = timeInTurns([local, stopEngine, unreachable, unreachable], 9);
    return [
      { ...ratio('klique status, for a run over ssh', far, near), most: 2 },
      { name: 'klique status, what a silent host adds', value: warm - base, unit: 'ms', most: 1000 },
      {
        name: 'klique status, what a silent host adds, with no engine yet',
        value: cold - base,
        unit: 'ms',
        most: 1000,
      },
    ];
  } finally {
    sender.write('bin/ssh', sshd.client());
    sender.run('klique', 'engine', 'stop');
    const [site = ''] = readdirSync(join(home, 's'));
    const launcher = join(home, 's', site, 'klique');
    sender.run('klique', 'stop');
    sender.run(launcher, 'engine', 'stop');
    spawnSync('tmux', ['-S', join(home, 's', site, 'home/engine/tmux.sock'), 'kill-server']);
    for (const scratch of both) scratch.remove();
    silent.close();
    sshd.stop();
  }
}
