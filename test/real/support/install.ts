import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const BACKLOG = { name: 'backlog', package: 'backlog.md', version: '1.52.0' };

/** The tests' own copy of a CLI. One that the machine already has is never run. */
export function pathOf(cli) {
  return join(folderOf(cli), 'node_modules', '.bin', cli.name);
}

/** The folder with the Node that a CLI needs, to be put first on its PATH. */
export function nodeFolderOf({ node }) {
  const isNewEnough = process.versions.node.localeCompare(node, 'en', { numeric: true }) >= 0;
  return isNewEnough ? dirname(process.execPath) : join(folderOf({ name: 'node', version: node }), 'bin');
}

export function install(cli) {
  if (cli.node) installNode(cli);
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

function installNode(cli) {
  const bin = nodeFolderOf(cli);
  if (existsSync(join(bin, 'node'))) return;
  const args = ['create', '-y', '-q', '-p', dirname(bin), '-c', 'conda-forge', `nodejs>=${cli.node}`];
  try {
    execFileSync('micromamba', args, { stdio: 'inherit' });
  } catch (cause) {
    throw new Error(`${cli.name} needs Node ${cli.node}. Run the tests with that, or install micromamba.`, { cause });
  }
}

function folderOf({ name, version }) {
  return resolve('.cache', 'real', `${name}-${version}`);
}
