import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs `npm ci` unless every direct dependency is already there at its locked version. */
export function installDependencies() {
  const { packages } = readJson('package-lock.json');
  const isCurrent = Object.keys(packages[''].devDependencies).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(root + manifest) && readJson(manifest).version === packages[`node_modules/${name}`].version;
  });
  if (isCurrent) return;
  // Inside `npm install --global`, a nested npm inherits --global and would skip the dev dependencies.
  const args = ['ci', '--global=false', '--include=dev', '--ignore-scripts', '--dry-run=false'];
  // The terminal library asks for Node 22. It is bundled for Node 20 and tested there, so npm's warning would mislead.
  const { status } = spawnSync('npm', [...args, '--loglevel=error'], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(root + path, 'utf8'));
}
