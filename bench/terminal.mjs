import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const LIMIT_MS = 30_000;

/** A 200×50 terminal whose output can be timed: a tmux pane, watched in control mode. Enter starts klique in it. */
export class Terminal {
  output = '';
  check = () => {};

  /** @param {import('./scratch.mjs').Scratch} scratch */
  constructor({ root, repo, env }) {
    this.pidFile = join(root, 'screen.pid');
    const loop = `while echo waiting; read -r _; do sh -c 'echo $$ > "$HOME/screen.pid"; exec klique'; done`;
    const args = [
      '-u',
      '-S',
      join(root, 'terminal.sock'),
      '-f',
      '/dev/null',
      '-C',
      'new-session',
      '/bin/sh',
      '-c',
      loop,
    ];
    this.tmux = spawn('tmux', args, { cwd: repo, env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.tmux.stdin.write('refresh-client -C 200,50\n');
    createInterface({ input: this.tmux.stdout }).on('line', (line) => {
      if (!line.startsWith('%output ')) return;
      this.output += line.replace(/^%output \S+ /, '');
      this.check();
    });
  }

  /**
   * Presses a key, and gives the milliseconds until the terminal has been sent something that matches.
   * @param {string} key @param {RegExp} wanted @returns {Promise<number>}
   */
  press(key, wanted) {
    return new Promise((resolve, reject) => {
      const limit = setTimeout(
        () => reject(new Error(`No ${wanted} after ${key}, only: ${this.output.slice(-2000)}`)),
        LIMIT_MS,
      );
      const start = performance.now();
      this.output = '';
      this.check = () => {
        if (!wanted.test(this.output)) return;
        clearTimeout(limit);
        this.check = () => {};
        resolve(performance.now() - start);
      };
      this.tmux.stdin.write(`send-keys ${key}\n`);
    });
  }

  close() {
    this.tmux.stdin.end('kill-server\n');
  }
}
