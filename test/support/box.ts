import { execFileSync, spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { Connection, enginePid } from '../../src/client/connection/connection.ts';
import { questionViews, runView } from '../../src/client/views/views.ts';
import { Home } from '../../src/store/home.ts';
import { StateFile } from '../../src/store/state-file.ts';
import { signal } from '../../src/system/processes/end.ts';
import { processesOf } from './leftovers.ts';
import { planOf } from './plans.ts';
import { SHELL_LIBRARY, scriptedAgent } from './scripted-agent.ts';
import { Terminal } from './terminal.ts';
import { until } from './until.ts';

export const PLAN = 'docs/plans/sample.md';
export const BRANCH = 'klique/sample';

/**
 * A repository with a plan, a scratch HOME and KLIQUE_HOME, and an environment built from nothing.
 * All of it, processes included, goes when the test ends.
 */
export function testBox({
  plan = planOf(1),
  config = {},
  agent = {},
  files = {},
  env = {},
  repoName = 'repo',
  homeName = 'k',
} = {}) {
  const box = new Box(repoName, homeName, env);
  onTestFinished(() => box.destroy());
  box.script(agent);
  box.configure(config);
  box.git('init', '-q');
  box.git('symbolic-ref', 'HEAD', 'refs/heads/main');
  for (const [path, content] of Object.entries({ 'README.md': 'sample\n', ...(plan && { [PLAN]: plan }), ...files })) {
    box.write(path, content);
  }
  box.commitAll('Start');
  return box;
}

class Box {
  constructor(repoName, homeName, env) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'kq-')));
    this.repo = join(this.root, repoName);
    this.home = new Home(join(this.root, homeName));
    this.clients = new Set();
    this.terminals = 0;
    /** Gives the command line that runs a program in a folder. A test with mounts of its own replaces it. */
    this.within = (_, argv) => argv;
    this.env = {
      PATH: `${this.root}/bin:${inject('tools')}`,
      HOME: join(this.root, 'home'),
      KLIQUE_HOME: this.home.folder,
      BOX: this.root,
      GIT_CONFIG_NOSYSTEM: '1',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      ...env,
    };
    for (const folder of [repoName, 'marks', 'briefs']) mkdirSync(join(this.root, folder), { recursive: true });
    this.write('../library.sh', SHELL_LIBRARY);
    this.write('../home/.gitconfig', '[user]\nname = Test User\nemail = test@example.com\n');
  }

  /** Relative to the repository, or absolute. A script is made executable. */
  write(path, content) {
    const target = path.startsWith('/') ? path : join(this.repo, path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }

  read(path) {
    return readFileSync(path.startsWith('/') ? path : join(this.repo, path), 'utf8');
  }

  /** Puts a shell script on PATH. It has the functions of the scripted agent. */
  program(name, lines) {
    this.write(`../bin/${name}`, `#!/bin/sh\n. "$BOX/library.sh"\n${lines}\n`);
  }

  hook(name, lines) {
    this.write(`.git/hooks/${name}`, `#!/bin/sh\n. "$BOX/library.sh"\n${lines}\n`);
  }

  script(agent) {
    this.write('../bin/agent', scriptedAgent(agent));
  }

  /** The user's own config, with the scripted agent as the default program. A test that wants a final review asks. */
  configure(config) {
    // An engine that looked in the middle of the write would find the file empty.
    this.write(
      this.home.path('config.new'),
      JSON.stringify({ default_program: 'agent', final_review: false, ...config }),
    );
    renameSync(this.home.path('config.new'), this.home.path('config.json'));
  }

  moveHome(name) {
    this.home = new Home(join(this.root, name));
    this.env.KLIQUE_HOME = this.home.folder;
  }

  git(...args) {
    const [program, ...rest] = this.within(this.repo, ['git', ...args]);
    return execFileSync(program, rest, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commitAll(message) {
    this.git('add', '-A');
    this.git('commit', '-qm', message);
  }

  /** The subjects of the commits that a branch has beyond main, oldest first. */
  commits(branch = BRANCH) {
    return this.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n').filter(Boolean);
  }

  filesOf(commit) {
    return this.git('diff-tree', '-r', '--name-only', '--no-commit-id', commit).split('\n').filter(Boolean);
  }

  /** Resolves to { code, stdout, stderr } when the command ends. The promise has `child` and `output()` meanwhile. */
  klique(...args) {
    return this.kliqueWith({}, ...args);
  }

  kliqueWith({ cwd = this.repo, env = {}, bin = join(inject('dist'), 'klique.js') }, ...args) {
    const [program, ...rest] = this.within(cwd, [process.execPath, bin, ...args]);
    const child = spawn(program, rest, {
      cwd,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const result = { code: null, stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (result[stream] += text));
    this.clients.add(child);
    const done = new Promise((resolve) =>
      child.on('close', (code) => {
        this.clients.delete(child);
        resolve({ ...result, code });
      }),
    );
    return Object.assign(done, { child, output: () => result.stdout });
  }

  /** Like `klique`, but any other exit code than this one fails the test, with the output. */
  async expectExit(code, ...args) {
    const result = await this.klique(...args);
    if (result.code === code) return result;
    throw new Error(
      `klique ${args.join(' ')} exited ${result.code}, not ${code}.\n${result.stdout}${result.stderr}${this.engineLog()}`,
    );
  }

  async status() {
    return JSON.parse((await this.expectExit(0, 'status', '--json')).stdout);
  }

  /** The runs as they are stored. Starting a process for each look would take most of the suite's time. */
  runs() {
    const stored = new StateFile(this.home);
    return stored.list().flatMap(({ plan, repo }) => (repo === this.repo && stored.run(plan)) || []);
  }

  /** These three give parts of `status --json`. */
  async plan() {
    return this.runs().map(runView)[0];
  }

  async tasks() {
    return (await this.plan()).tasks;
  }

  async worktree() {
    return (await this.plan()).deliveries[0].worktree;
  }

  async log(...args) {
    return (await this.expectExit(0, 'log', ...args)).stdout;
  }

  /** Follows the run until it waits for an answer, and returns the question. */
  async question(...runFlags) {
    await this.expectExit(3, 'run', ...runFlags);
    return this.runs().flatMap(questionViews)[0];
  }

  answer(...args) {
    return this.expectExit(0, 'answer', ...args);
  }

  /** Follows the run to its finish question, and leaves the work on its branch. */
  async keep() {
    const { stdout } = await this.expectExit(3, 'run');
    await this.answer('keep');
    return stdout;
  }

  /** Every agent run so far, as "ROLE TASK". */
  calls() {
    return existsSync(join(this.root, 'calls')) ? this.read('../calls').trimEnd().split('\n') : [];
  }

  /** The brief of "ROLE TASK N". */
  brief(call) {
    return this.read(`../briefs/${call}`);
  }

  /** Lets a script that is in `await NAME` go on. */
  mark(name) {
    this.write(`../marks/${name}`, '');
  }

  /** Waits until a script has run `mark NAME`, and returns its process id. */
  async marked(name) {
    await this.until(`the mark ${name}`, () => existsSync(join(this.root, 'marks', name)));
    return Number(this.read(`../marks/${name}`));
  }

  until(what, condition) {
    return until(what, condition, async () => (await this.klique('log')).stdout + this.engineLog());
  }

  async killEngine() {
    const pid = await this.until('an engine', () => enginePid(this.home));
    process.kill(pid, 'SIGKILL');
    return pid;
  }

  /** Runs a command on klique's own tmux server. */
  tmux(...args) {
    return spawnSync('tmux', ['-u', '-S', this.home.tmuxSocket, ...args], {
      env: this.env,
      encoding: 'utf8',
    }).stdout.trimEnd();
  }

  terminal(command, size = {}) {
    return new Terminal(join(this.root, 'person.sock'), `t${++this.terminals}`, command, {
      cwd: this.repo,
      env: this.env,
      ...size,
    });
  }

  engineLog() {
    return existsSync(this.home.engineLog) ? this.read(this.home.engineLog) : '';
  }

  async destroy() {
    for (const child of this.clients) child.kill('SIGKILL');
    if (this.terminals > 0) spawnSync('tmux', ['-S', join(this.root, 'person.sock'), 'kill-server']);
    await (await Connection.find(this.home).catch(() => null))?.shutDown(false);
    const log = this.engineLog();
    // An agent, or an engine that was still starting, would write into the folder while it is being removed.
    await until('the processes of the box to end', () => {
      const left = processesOf(this);
      for (const { pid } of left) signal(pid, 'SIGKILL');
      return left.length === 0;
    });
    // Scripts that wait for a mark end when its folder goes.
    for (const folder of [this.root, this.home.sockets])
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    if (/^\s+at /m.test(log)) throw new Error(`The engine logged a fault:\n${log}`);
  }
}
