import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../../../src/errors.ts';
import { findProgram } from '../../../src/system/environment/environment.ts';
import { isLoopbackOnly } from './network.ts';

const PYTHON = ['python=3.12', 'pytest', 'pytest-xdist', 'pytest-rerunfailures', 'tox'];

/**
 * `npm` or `conda` lists the packages. `own` asks the machine's copy, if there is one, for the folder of its programs,
 * since what is on PATH may be a shim that needs the person's HOME.
 */
const RUNNERS = {
  jest: { npm: ['jest@30'] },
  'jest-29': { npm: ['jest@29'] },
  'jest-27': { npm: ['jest@27'] },
  vitest: { npm: ['vitest@4'] },
  'vitest-3': { npm: ['vitest@3', 'vite@6'] },
  'vitest-1': { npm: ['vitest@1'] },
  mocha: { npm: ['mocha@11'] },
  pytest: { conda: PYTHON },
  'pytest-7': { conda: ['python=3.9', 'pytest=7'] },
  go: { conda: ['go-nocgo'], own: ['go', 'env', 'GOROOT'] },
  cargo: { conda: ['rust'], own: ['rustc', '--print', 'sysroot'] },
  nextest: { conda: ['cargo-nextest'] },
  'node-18': { conda: ['nodejs=18'] },
  'node-22': { conda: ['nodejs=22'] },
  'node-24': { conda: ['nodejs=24'] },
};

const folderOf = (name) => resolve('.cache', 'real', `runner-${name}`);
const isInstalled = (name) => existsSync(join(folderOf(name), 'installed'));

/** Takes a network. One that cannot be installed fails only the tests that need it. */
export function installRunners(names = Object.keys(RUNNERS)) {
  for (const name of names) {
    if (isInstalled(name) || ownPrefix(name) || isLoopbackOnly()) continue;
    const { npm, conda } = RUNNERS[name];
    const folder = folderOf(name);
    console.log(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    try {
      if (npm) {
        mkdirSync(folder, { recursive: true });
        execFileSync('npm', ['install', '--prefix', folder, '--no-save', '--no-audit', ...npm], { stdio: 'inherit' });
      } else {
        const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
        execFileSync('micromamba', [...args, ...conda], { stdio: 'inherit' });
      }
      writeFileSync(join(folder, 'installed'), '');
    } catch (error) {
      console.log(`Could not install ${name}: ${messageOf(error)}`);
    }
  }
}

/**
 * What a project needs to use a runner under a scratch HOME. `bin` goes first on a PATH of the test's own, or `env` has a
 * whole one. `nodeModules` is to be linked into the project, and is null for a runner that is not from npm. `pytest`
 * serves for unittest too.
 */
export function runnerSetup(name) {
  const prefix = isInstalled(name) ? folderOf(name) : ownPrefix(name);
  if (!prefix) throw new Error(`This test needs ${name}. Put npm and micromamba on PATH, and run it with a network.`);
  const nodeModules = RUNNERS[name].npm ? join(prefix, 'node_modules') : null;
  const bin = nodeModules ? join(nodeModules, '.bin') : join(prefix, 'bin');
  const cargo = name === 'nextest' ? [runnerSetup('cargo').bin] : [];
  // The system's folders have make, and the linker that Rust needs.
  const PATH = [bin, ...cargo, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  const variables = {
    go: { GOCACHE: resolve('.cache', 'real', 'go-build'), GOTOOLCHAIN: 'local', GOPROXY: 'off', CGO_ENABLED: '0' },
    cargo: { CARGO_NET_OFFLINE: 'true' },
    nextest: { CARGO_NET_OFFLINE: 'true' },
    pytest: { PYTHONDONTWRITEBYTECODE: '1' },
  }[name.replace(/-\d+$/, '')];
  return { bin, nodeModules, env: { PATH, ...variables } };
}

function ownPrefix(name) {
  const [program, ...args] = RUNNERS[name].own ?? [];
  if (!program || !findProgram(program, { PATH: process.env.PATH }, '/')) return null;
  return execFileSync(program, args, { encoding: 'utf8' }).trim();
}
