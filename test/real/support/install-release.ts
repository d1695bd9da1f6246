import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../src/errors.ts';
import { isLoopbackOnly } from './network.ts';

/** The release that stored its state in format 1. */
const COMMIT = '4cceeff';
const FOLDER = resolve('.cache', 'real', `klique-${COMMIT}`);
const isInstalled = () => existsSync(join(FOLDER, 'installed'));

/** Builds it from this repository's history, with the libraries that it had. */
export function installRelease() {
  if (isInstalled() || isLoopbackOnly()) return;
  console.log(`Building ${COMMIT} in ${FOLDER}`);
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  const inFolder = (program, ...args) => execFileSync(program, args, { cwd: FOLDER, stdio: 'inherit' });
  try {
    execFileSync('git', ['archive', '--output', join(FOLDER, 'source.tar'), COMMIT]);
    inFolder('tar', '-xf', 'source.tar');
    inFolder('npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund');
    inFolder(process.execPath, 'scripts/build.mjs');
    writeFileSync(join(FOLDER, 'installed'), '');
  } catch (error) {
    console.log(`Could not build ${COMMIT}: ${messageOf(error)}`);
  }
}

export function releasedDist() {
  if (isInstalled()) return join(FOLDER, 'dist');
  throw new Error(
    `This test needs the commit ${COMMIT}. Run it in a clone with the whole history, and with a network.`,
  );
}
