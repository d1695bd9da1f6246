import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../src/errors.ts';
import { isLoopbackOnly } from './network.ts';

export const TMUXES = ['tmux=3.1', 'tmux=3.2a', 'tmux=3.6a'];
export const REFTABLE_GIT = 'git>=2.45';

const folderOf = (spec) => resolve('.cache', 'real', spec.replace(/[>=]+/, '-'));
const isInstalled = (spec) => existsSync(join(folderOf(spec), 'installed'));

/** Other versions of tmux and git than the system's, from conda-forge. */
export function installVersions() {
  for (const spec of [...TMUXES, REFTABLE_GIT]) {
    if (isInstalled(spec) || isLoopbackOnly()) continue;
    const folder = folderOf(spec);
    console.log(`Installing ${spec} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    try {
      const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
      execFileSync('micromamba', [...args, spec], { stdio: 'inherit' });
      writeFileSync(join(folder, 'installed'), '');
    } catch (error) {
      console.log(`Could not install ${spec}: ${messageOf(error)}`);
    }
  }
}

/** Puts that version first on the box's PATH. */
export function useVersion(box, spec) {
  if (!isInstalled(spec))
    throw new Error(`This test needs ${spec}. Put micromamba on PATH, and run it with a network.`);
  const [name] = spec.split(/[>=]/);
  box.write(`../bin/${name}`, `#!/bin/sh\nexec '${join(folderOf(spec), 'bin', name)}' "$@"`);
}
