import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A repository with a home folder and an environment of its own. */
export class Scratch {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'klique-bench-')));
  repo = join(this.root, 'repo');
  tmuxSocket = join(this.root, 'k/engine/tmux.sock');
  env = {
    HOME: this.root,
    KLIQUE_HOME: join(this.root, 'k'),
    PATH: `${this.root}/bin:${process.env.PATH}`,
    GIT_CONFIG_NOSYSTEM: '1',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
  };

  /** @param {Record<string, string>} files The first commit, beside `count` small source files in folders of 200. */
  constructor(files, count = 200) {
    const sources = Array.from({ length: count }, (_, index) => [
      `src/${Math.floor(index / 200)}/${index}.js`,
      `export default ${index};\n`,
    ]);
    for (const [path, text] of [...sources, ...Object.entries(files)]) this.write(`repo/${path}`, text ?? '');
    this.write('.gitconfig', '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nautoDetach = false\n');
    this.write('k/config.json', JSON.stringify({ default_program: 'idle-agent' }));
    this.write('bin/idle-agent', '#!/bin/sh\necho ready\nwhile read -r line; do echo "$line"; done\n');
    symlinkSync(process.execPath, join(this.root, 'bin/node'));
    symlinkSync(fileURLToPath(new URL('../dist/klique.js', import.meta.url)), join(this.root, 'bin/klique'));
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'Start'],
    ])
      this.run('git', ...args);
  }

  /** @param {string} script */
  useAgent(script, program = 'agent') {
    this.write('bin/agent', script);
    this.write('k/config.json', JSON.stringify({ default_program: program, final_review: false }));
  }

  /** @param {string} path @param {string} text */
  write(path, text) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }

  /** @param {string} program @param {string[]} args */
  run(program, ...args) {
    return execFileSync(program, args, {
      cwd: this.repo,
      env: this.env,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      stdio: 'pipe',
    });
  }

  /** @returns {{ engine: { pid: number }, instances: { status: string }[] }} */
  status() {
    return JSON.parse(this.run('klique', 'status', '--json'));
  }

  remove() {
    this.run('klique', 'engine', 'stop');
    spawnSync('tmux', ['-S', this.tmuxSocket, 'kill-server']);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** @param {number} count */
export function tasks(count) {
  const task = (/** @type {number} */ id) =>
    `### Task ${id}: Part ${id}\n\n**Files:**\n- Create: \`task-${id}.txt\`\n\nRun: \`test -f task-${id}.txt\`\nExpected: PASS\n`;
  return Array.from({ length: count }, (_, index) => task(index + 1)).join('\n');
}
