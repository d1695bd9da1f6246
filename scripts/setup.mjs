// Installs what the tests and the demo need. It runs before any dependency is there, so it uses only Node.
import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { installDependencies } from './dependencies.mjs';

const INSTALLERS = [
  { tool: 'brew', command: 'brew install', root: false },
  { tool: 'apt-get', command: 'apt-get update && apt-get install -y', root: true },
  { tool: 'dnf', command: 'dnf install -y', root: true },
  { tool: 'pacman', command: 'pacman -S --noconfirm', root: true },
  { tool: 'apk', command: 'apk add', root: true },
  { tool: 'zypper', command: 'zypper install -y', root: true },
];

installDependencies();
const needed = process.argv.includes('--no-tmux') ? [] : ['tmux'];
if (process.argv.includes('--tests'))
  needed.push('git-crypt', ...(process.env.KLIQUE_CHROMIUM || isOnPath('chromium-browser') ? [] : ['chromium']));
for (const program of needed) if (!isOnPath(program)) await install(program);
if (process.argv.includes('--tests') && process.platform === 'linux' && !isOnPath('bwrap')) await install('bubblewrap');

/** @param {string} program Its package has the same name everywhere. */
async function install(program) {
  const installer = INSTALLERS.find(({ tool }) => isOnPath(tool));
  if (!installer) fail(`${program} is missing, and no known package manager was found. Install it, then try again.`);
  const isRoot = process.getuid?.() === 0;
  const plain = `${installer.command} ${program}`;
  const command = installer.root && !isRoot ? `sudo sh -c '${plain}'` : plain;
  if (!isRoot && !(await consents(program, command))) fail(`${program} is missing. Install it with:\n  ${command}`);
  if (spawnSync('/bin/sh', ['-c', command], { stdio: 'inherit' }).status !== 0) {
    fail(`Installing ${program} failed. The command was:\n  ${command}`);
  }
}

/** @param {string} program @param {string} command */
async function consents(program, command) {
  if (!process.stdin.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await prompt.question(`${program} is missing. Run "${command}"? [y/N] `);
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** @param {string} program */
function isOnPath(program) {
  return spawnSync('/bin/sh', ['-c', 'command -v "$1"', 'sh', program]).status === 0;
}

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}
