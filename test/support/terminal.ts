import { spawnSync } from 'node:child_process';
import { until } from './until.ts';

/** A person's terminal: a pane on a tmux server of the test's own, in which one shell command runs. */
export class Terminal {
  constructor(socket, name, command, { cwd, env, width = 120, height = 40 }) {
    this.tmux = (...args) =>
      spawnSync('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...args], { env, cwd, encoding: 'utf8' }).stdout;
    this.target = `=${name}:`;
    const line = `trap : INT; ${command}; echo "[exit $?]"; read _`;
    this.tmux('new-session', '-d', '-s', name, '-x', String(width), '-y', String(height), '/bin/sh', '-c', line);
  }

  screen() {
    return this.tmux('capture-pane', '-p', '-J', '-S', '-', '-t', this.target).trimEnd();
  }

  sees(wanted) {
    const isThere = () => (typeof wanted === 'string' ? this.screen().includes(wanted) : wanted.test(this.screen()));
    return until(`${wanted} on the terminal`, isThere, () => this.screen());
  }

  type(line) {
    this.tmux('send-keys', '-t', this.target, '-l', line);
    this.press('Enter');
  }

  press(key) {
    this.tmux('send-keys', '-t', this.target, key);
  }
}
