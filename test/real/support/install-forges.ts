import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../src/errors.ts';
import { findProgram } from '../../../src/system/environment/environment.ts';
import { isLoopbackOnly } from './network.ts';

const onPath = (program) => findProgram(program, { PATH: process.env.PATH }, '/');

const fromCondaForge = (name) => ({
  path: `bin/${name}`,
  installer: 'micromamba',
  cure: `Put ${name} or micromamba on PATH`,
  install(folder) {
    const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
    execFileSync('micromamba', [...args, name], { stdio: 'inherit' });
  },
});

const PROGRAMS = {
  gitea: fromCondaForge('gitea'),
  actionlint: fromCondaForge('actionlint'),
  gh: {
    path: 'usr/bin/gh',
    installer: 'apt-get',
    cure: 'Use Debian or Ubuntu, after "apt-get update"',
    install(folder) {
      mkdirSync(folder, { recursive: true });
      execFileSync('apt-get', ['download', 'gh'], { cwd: folder, stdio: 'inherit' });
      execFileSync('dpkg', ['-x', ...readdirSync(folder), '.'], { cwd: folder, stdio: 'inherit' });
    },
  },
};

/** `gitea`, `gh` or `actionlint`. Without it, only the tests that need it fail. */
export function forgeProgram(name) {
  const path = found(name);
  if (path) return path;
  throw new Error(`These tests need ${name}. ${PROGRAMS[name].cure}, and run them again with a network.`);
}

export function installForges() {
  for (const [name, { installer, install }] of Object.entries(PROGRAMS)) {
    if (found(name) || !onPath(installer) || isLoopbackOnly()) continue;
    const folder = folderOf(name);
    console.log(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    try {
      install(folder);
      // A conda environment cannot be renamed into place, so this marks it as whole.
      writeFileSync(join(folder, 'installed'), '');
    } catch (error) {
      console.log(`Could not install ${name}: ${messageOf(error)}`);
    }
  }
}

/** The machine's own gh is never used, as it could find the person's login in a keyring. */
function found(name) {
  if (existsSync(join(folderOf(name), 'installed'))) return join(folderOf(name), PROGRAMS[name].path);
  return name === 'gh' ? null : onPath(name);
}

function folderOf(name) {
  return resolve('.cache', 'real', name);
}
