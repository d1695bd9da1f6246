import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { installSshd, LOGIN_SHELL, startSshd } from '../scripts/sshd.mjs';
import { ratio, timeInTurns } from './figures.mjs';
import { Scratch, tasks } from './scratch.mjs';

/** The figure is that of the one which is delayed most. */
const LOCAL_COMMANDS = [
  ['status'],
  ['log', '--plan', 'near'],
  ['note', '--plan', 'near', 'x'],
  ['run', 'near', '--detach'],
];

/** Two repositories run the same plan: one here, and one over a real sshd on loopback. Then that host goes silent. */
export async function farRun() {
  installSshd();
  const both = [0, 1].map(() => new Scratch({ 'docs/plans/now.md': tasks(12), 'docs/plans/near.md': tasks(2) }));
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
    here.run('klique', 'run', 'now', '--yes', '--detach');
    sender.run('klique', 'run', 'now', '--yes', '--detach', '--on', 'spare');
    const [near = 0, far = 0] = timeInTurns([local, status(sender, /now\.md@spare {2}0\/12 done, running/)]);

    for (const scratch of both) scratch.run('klique', 'run', 'near', '--yes', '--detach');
    sender.write('bin/ssh', sshd.client(/** @type {import('node:net').AddressInfo} */ (silent.address()).port));
    const stopEngines = () => both.map((scratch) => scratch.run('klique', 'engine', 'stop'));
    const added = LOCAL_COMMANDS.map((args) => {
      const [alone, beside] = both.map((scratch) => () => scratch.run('klique', ...args));
      const turns = /** @type {(() => unknown)[]} */ ([stopEngines, alone, beside, alone, beside]);
      const [, coldBase = 0, cold = 0, warmBase = 0, warm = 0] = timeInTurns(turns, 5);
      return { cold: cold - coldBase, warm: warm - warmBase };
    });
    status(sender, /now\.md@spare .*unreachable since/)();
    const slowest = (/** @type {'cold' | 'warm'} */ engine) => Math.max(...added.map((one) => one[engine]));
    const name = 'what a silent host adds to a local command';
    return [
      { ...ratio('klique status, for a run over ssh', far, near), most: 2 },
      { name, value: slowest('warm'), unit: 'ms', most: 1000 },
      { name: `${name}, with no engine yet`, value: slowest('cold'), unit: 'ms', most: 1000 },
    ];
  } finally {
    sender.write('bin/ssh', sshd.client());
    sender.run('klique', 'engine', 'stop');
    const [site = ''] = readdirSync(join(home, 's'));
    const launcher = join(home, 's', site, 'klique');
    sender.run('klique', 'stop', 'now');
    sender.run(launcher, 'engine', 'stop');
    spawnSync('tmux', ['-S', join(home, 's', site, 'home/engine/tmux.sock'), 'kill-server']);
    for (const scratch of both) scratch.remove();
    silent.close();
    sshd.stop();
  }
}
