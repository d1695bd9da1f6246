import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

const CLIS = {
  backlog: { name: 'backlog.md', version: '1.52.0' },
  claude: { name: '@anthropic-ai/claude-code', version: '2.1.358' },
  'playwright-core': { name: 'playwright-core', version: '1.64.1' },
};

/** The tests' own copy of a CLI. One that the machine already has is never run. */
export function pathOf(cli) {
  return join(folderOf(cli), 'node_modules', '.bin', cli);
}

export function installClis() {
  for (const [cli, { name, version }] of Object.entries(CLIS)) {
    if (existsSync(pathOf(cli))) continue;
    console.log(`Installing ${name} ${version} into ${folderOf(cli)}`);
    // Renamed once whole, so that an interrupted install is not taken for a finished one.
    const partial = `${folderOf(cli)}.partial`;
    for (const folder of [partial, folderOf(cli)]) rmSync(folder, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    execFileSync('npm', ['install', '--prefix', partial, '--no-save', `${name}@${version}`], { stdio: 'inherit' });
    renameSync(partial, folderOf(cli));
  }
}

function folderOf(cli) {
  return resolve('.cache', 'real', `${cli}-${CLIS[cli].version}`);
}
