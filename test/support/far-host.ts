import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { LOGIN_SHELL } from '../../scripts/sshd.mjs';
import { Home } from '../../src/store/home.ts';
import { signal } from '../../src/system/processes/end.ts';
import { testBox } from './box.ts';
import { processesOf } from './leftovers.ts';
import { planOf } from './plans.ts';

export const QUICK = { reviews: [], clean_check: false };
export const ON = ['run', '--on', 'spare'];

/** Runs its last argument as sshd would: in the account's shell and home folder, with a bare environment. */
const SSH = `
echo "$@" | cut -c 1-300 >> "$BOX/ssh-calls"
if [ -e "$BOX/marks/ssh-hangs" ]; then await ssh-goes-on; fi
if [ -e "$BOX/marks/ssh-fails" ]; then cat "$BOX/marks/ssh-fails" >&2; exit 255; fi
for command; do :; done
echo $$ >> "$BOX/ssh-pids"
cd "$BOX/far"
shell=$BOX/far/shell
exec env -i HOME="$BOX/far" BOX="$BOX" SHELL="$shell" PATH=/nowhere TERM="$TERM" "$shell" -c "$command"`;

/** A box whose config has the host "spare": another account on this machine, behind a stand-in for ssh. */
export function withFarHost({ host = {}, config = {}, ...options } = {}) {
  const hosts = { spare: { kind: 'ssh', ...host } };
  const box = testBox({ ...options, config: { hosts, ...config } });
  box.program('ssh', SSH);
  box.write('../far/shell', LOGIN_SHELL);
  box.write('../far/.profile', farProfile(box));
  const folder = () => {
    const sites = join(box.root, 'far', '.klique-sites');
    return existsSync(sites) ? readdirSync(sites).map((name) => join(sites, name))[0] : undefined;
  };
  const far = {
    hosts,
    folder,
    home: () => new Home(join(folder(), 'home')),
    checkout() {
      const [hash] = readdirSync(join(folder(), 'checkouts'));
      return join(folder(), 'checkouts', hash, 'repo');
    },
    /** Ends every connection, and refuses new ones with these words. */
    cut(words = 'ssh: connect to host spare port 22: Network is unreachable') {
      box.write('../marks/ssh-fails', words);
      const pids = box.read('../ssh-pids').split('\n').map(Number);
      for (const { pid } of processesOf(box)) if (pids.includes(pid)) signal(pid, 'SIGKILL');
    },
    mend: () => rmSync(join(box.root, 'marks', 'ssh-fails')),
  };
  return { box, far };
}

/** It prints a banner, and only it gives a PATH. No program of this machine is on that but the tests' own tools. */
export function farProfile(box) {
  return `echo 'Welcome to spare'\nexport PATH='${box.root}/bin:${inject('tools')}' LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1 FAR_LOGIN=theirs\n`;
}

/** A run of two tasks, whose first is fetched and whose second waits for the mark "go". */
export async function halfway(options = {}) {
  const agent = { 'implementer 2': 'work; mark began; await go; complete' };
  const made = withFarHost({ plan: planOf(2), agent, config: QUICK, ...options });
  await made.box.expectExit(0, ...ON, 'sample', '--yes', '--detach');
  await made.box.marked('began');
  await made.box.until('the first commit', async () => (await made.box.status()).plans[0].tasks[0].commit);
  return made;
}

export async function finish(box) {
  box.mark('go');
  await box.until('the end', async () => (await box.status()).plans[0].mode === 'finished');
}
