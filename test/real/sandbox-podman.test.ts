import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, inject, test } from 'vitest';
import { expectConfinement } from '../support/confinement.ts';
import { testAnySandbox } from '../support/confinement-cases.ts';
import { machineProgram } from './support/srt.ts';

/** The wrapper is the manual's, word for word. */
const RECIPE = /```sh\n(#!\/bin\/sh\n# ~\/bin\/in-podman.*?)```/s.exec(readFileSync('docs/sandbox.md', 'utf8'))[1];

let folder = '';
const podman = (...args) => execFileSync(join(folder, 'podman'), args, { env: { HOME: folder } });

beforeAll(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'kq-podman-')));
  const flags = `--root ${folder}/images --runroot ${folder}/run --tmpdir ${folder}/tmp --runtime ${machineProgram('runc')}`;
  // The tests' namespace has one user, no cgroups and no session bus.
  const script = `#!/bin/sh
export XDG_RUNTIME_DIR=${folder} PATH="$PATH:/usr/bin:/usr/sbin"
exec ${machineProgram('podman')} ${flags} --cgroup-manager cgroupfs --events-backend none --log-level fatal "$@"
`;
  execFileSync('/bin/sh', ['-c', 'cat > podman; chmod +x podman'], { cwd: folder, input: script });
  execFileSync('tar', [
    '--owner=0',
    '--group=0',
    '-cf',
    join(folder, 'image.tar'),
    '-C',
    makeRoot(join(folder, 'root')),
    '.',
  ]);
  podman('import', join(folder, 'image.tar'), 'localhost/my-project');
}, 300_000);

afterAll(() => {
  podman('system', 'reset', '--force');
  rmSync(folder, { recursive: true, force: true });
});

/** No registry is reached: the image has this machine's copies of the tests' tools, in the folder that PATH names. */
function makeRoot(root) {
  const tools = readdirSync(inject('tools')).map((name) => join(inject('tools'), name));
  const copied = tools.filter((path) => !/\/(npm|klique|perl|make|tmux|bwrap|git-crypt)$/.test(path));
  for (const path of [...copied, '/bin/sh', '/usr/bin/env']) {
    const libraries = execFileSync('/bin/sh', ['-c', 'ldd "$1" || true', 'sh', path], { encoding: 'utf8' });
    for (const file of [path, ...(libraries.match(/\/\S+(?= \()/g) ?? [])]) {
      mkdirSync(dirname(root + file), { recursive: true });
      cpSync(realpathSync(file), root + file);
    }
  }
  for (const name of ['etc', 'var/tmp']) mkdirSync(join(root, name), { recursive: true });
  symlinkSync(join(inject('tools'), 'git'), `${root}/usr/bin/git`);
  return root;
}

function withPodman(box) {
  box.write('../home/bin/in-podman', RECIPE);
  symlinkSync(join(folder, 'podman'), join(box.root, 'bin', 'podman'));
  return { wrapper: '~/bin/in-podman', network: 'off' };
}

test('in podman, no agent, check, set-up or hook reaches what is not its own, and an honest task finishes', () =>
  expectConfinement({ prepare: (box) => box.confine(withPodman(box)) }));

testAnySandbox(withPodman);
