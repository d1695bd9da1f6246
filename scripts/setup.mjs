// Installs what the tests and the demo need. It runs before any dependency is there, so it uses only Node.
import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { installDependencies } from './dependencies.mjs';

const TMUX_INSTALLERS = [
  { tool: 'brew', command: 'brew install tmux', root: false },
  { tool: 'apt-get', command: 'apt-get update && apt-get install -y tmux', root: true },
  { tool: 'dnf', command: 'dnf install -y tmux', root: true },
  { tool: 'pacman', command: 'pacman -S --noconfirm tmux', root: true },
  { tool: 'apk', command: 'apk add tmux', root: true },
  { tool: 'zypper', command: 'zypper install -y tmux', root: true },
];

installDependencies();
if (!process.argv.includes('--no-tmux') && !isOnPath('tmux')) await installTmux();

async function installTmux() {
  const installer = TMUX_INSTALLERS.find(({ tool }) => isOnPath(tool));
  if (!installer) fail('tmux is missing, and no known package manager was found. Install tmux 3.1 or later.');
  const isRoot = process.getuid?.() === 0;
  const command = installer.root && !isRoot ? `sudo sh -c '${installer.command}'` : installer.command;
  if (!isRoot && !(await consents(command))) fail(`tmux is missing. Install it with:\n  ${command}`);
  if (spawnSync('/bin/sh', ['-c', command], { stdio: 'inherit' }).status !== 0) {
    fail(`Installing tmux failed. The command was:\n  ${command}`);
  }
}

/** @param {string} command */
async function consents(command) {
  if (!process.stdin.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await prompt.question(`tmux is missing. Run "${command}"? [y/N] `);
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
