import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const BACKLOG = { name: 'backlog', package: 'backlog.md', version: '1.52.0' };
export const PLAYWRIGHT = { name: 'playwright-core', package: 'playwright-core', version: '1.64.1' };

/** The tests' own copy of a CLI. One that the machine already has is never run. */
export function pathOf(cli) {
  return join(folderOf(cli), 'node_modules', '.bin', cli.name);
}

/** The folder with the Node that a CLI needs, to be put first on its PATH. */
export function nodeFolderOf({ node }) {
  return dirname(pathOf(nodeOf(node)));
}

export function install(cli) {
  if (cli.node) install(nodeOf(cli.node));
  if (existsSync(pathOf(cli))) return;
  const folder = folderOf(cli);
  console.log(`Installing ${cli.package} ${cli.version} into ${folder}`);
  // Renamed once whole, so that an interrupted install is not taken for a finished one.
  const partial = `${folder}.partial`;
  for (const stale of [partial, folder]) rmSync(stale, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const env = cli.node ? { ...process.env, PATH: `${nodeFolderOf(cli)}:${process.env.PATH}` } : process.env;
  const args = ['install', '--prefix', partial, '--no-save', `${cli.package}@${cli.version}`];
  execFileSync('npm', args, { env, stdio: 'inherit' });
  renameSync(partial, folder);
}

function nodeOf(version) {
  return { name: 'node', package: 'node', version };
}

function folderOf({ name, version }) {
  return resolve('.cache', 'real', `${name}-${version}`);
}
