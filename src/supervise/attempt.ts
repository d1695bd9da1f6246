import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Launch, Observed, Turn } from '../agents/adapter.ts';
import { adapterNamed } from '../agents/adapters.ts';
import { jsonAtEnds } from '../agents/json-lines.ts';
import { CutShort, hasCode, KliqueError } from '../errors.ts';
import type { Environment } from '../system/environment/environment.ts';
import { basicEnvironment, findProgram } from '../system/environment/environment.ts';
import { readIfPresent, stampOf } from '../system/files.ts';
import { statsOf } from '../system/folders.ts';
import { basicShell } from '../system/git/shell.ts';
import { shortenLog } from '../system/runner.ts';
import { shellJoin, shellQuote } from '../text/shell-quote.ts';
import { HookEvents } from './hook-events.ts';
import { ERRORS_FILE, OUTPUT_FILE } from './hosts/headless.ts';
import { isStarted, type LaunchLog } from './launch-log.ts';

const HAND_OVER_MS = 30_000;
const TRIES_PER_LOOK = 200;
/** What the engine itself may have put in the folder while it got the worktree ready. */
const ENGINE_FILES = /^(moved-aside-\d+|(git|tracker|setup-.*)\.log)$/;

// `klique_whole` is the last line of the environment, so an engine that died while writing it starts nothing.
// Not `.`: the bash 3.2 that is /bin/sh on macOS reads only as much of a file as its size says, and a FIFO has none.
const START =
  'eval "$("$3" "$1/environment")"; [ "$klique_whole" ] || exit 125; : > "$1/started"; cd "$2" || exit 125; shift 3; exec "$@"';

/** One agent invocation, as the files in its folder. They outlast the engine, so its successor can adopt the agent. */
export class Attempt {
  readonly name: string;
  readonly inbox: string;
  readonly events: HookEvents;
  private output = { stamp: '', lines: [] as unknown[] };

  /** An ad-hoc instance has no `log`, since nothing is decided on its word. */
  constructor(
    readonly folder: string,
    private readonly log?: LaunchLog,
  ) {
    this.name = basename(folder);
    this.inbox = this.path('inbox');
    this.events = new HookEvents(this.inbox);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** The first step of a launch. Whatever was in the folder goes, so none of it can pass for this agent's word. */
  prepare(): void {
    if (lstatSync(this.folder, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(this.folder);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.folder)) {
      if (!ENGINE_FILES.test(name)) rmSync(this.path(name), { recursive: true, force: true });
    }
    mkdirSync(this.inbox, { mode: 0o700 });
    // An agent at work beside this one can guess the folder, but not this name.
    writeFileSync(this.path('report-name'), `report-${randomBytes(4).toString('hex')}.json`);
    this.log?.add(this.folder);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  get hasStarted(): boolean {
    return this.log?.hasStarted(this.folder) ?? isStarted(this.folder);
  }

  /** An older klique gave every report the same name. */
  get reportPath(): string {
    return join(this.inbox, readIfPresent(this.path('report-name')) || 'report.json');
  }

  /** The one that launched it, whatever the config says by now. */
  get adapter(): string {
    return readIfPresent(this.path('adapter')) ?? '';
  }

  get exitCode(): number | null {
    const text = readIfPresent(this.path('exit'));
    return text?.endsWith('\n') ? Number(text) : null;
  }

  /** Writes the script that the pane runs, and returns its argv. It waits for `handOver`. */
  async writeLauncher(
    { argv, stdin, paste }: Launch,
    worktree: string,
    adapter: string,
    isHeadless: boolean,
  ): Promise<string[]> {
    writeFileSync(this.path('adapter'), adapter);
    if (paste) copyFileSync(paste, this.path('unpasted'));
    const { code, stderr } = await basicShell().run('mkfifo', ['-m', '600', this.path('environment')]);
    if (code !== 0)
      throw new KliqueError(`mkfifo failed: ${stderr.trim()}`, 'KLIQUE_HOME has to be on a local disk.', 1);
    const cat = findProgram('cat', basicEnvironment(), '/') ?? 'cat';
    const command = shellJoin(['/bin/sh', '-c', START, 'klique', this.folder, worktree, cat, ...argv]);
    const [output, errors] = [OUTPUT_FILE, ERRORS_FILE].map((name) => shellQuote(this.path(name)));
    // Descriptor 3 tells that the launcher lives, so nothing that it starts may keep it.
    // Appending lets the agent write on after its log has been shortened.
    const redirects = [stdin && `< ${shellQuote(stdin)}`, isHeadless && `>> ${output} 2>> ${errors} 3<&-`];
    const script = [
      // The launcher outlives a Ctrl-C or a SIGTERM, to record how the agent ended.
      'trap : INT QUIT TERM',
      [`env -i "TERM=$TERM" ${command}`, ...redirects].filter(Boolean).join(' '),
      `echo $? > ${shellQuote(this.path('exit'))}`,
    ];
    writeFileSync(this.path('launch.sh'), `${script.join('\n')}\n`);
    return ['/bin/sh', this.path('launch.sh')];
  }

  /** Passes the environment through a FIFO, so that it is in no file and no argv. */
  async handOver(env: Environment, isAlive: () => Promise<boolean>): Promise<void> {
    const lines = Object.entries(env)
      .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !/^(TERM|SHELLOPTS|BASHOPTS|E?UID|PPID)$/.test(name))
      .map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
    const bytes = Buffer.from(`${lines.join('')}klique_whole=1\n`);
    const path = this.path('environment');
    let fifo: number | undefined;
    try {
      const open = await whenReady(() => openSync(path, constants.O_WRONLY | constants.O_NONBLOCK), isAlive);
      fifo = open;
      for (let sent = 0; sent < bytes.length; ) sent += await whenReady(() => writeSync(open, bytes, sent), isAlive);
    } finally {
      if (fifo !== undefined) closeSync(fifo);
      rmSync(path, { force: true });
    }
  }

  observe(seen: Omit<Observed, 'folder' | 'output'>): Turn {
    return adapterNamed(this.adapter).observe({ ...seen, folder: this.folder, output: this.readOutput() });
  }

  /** The prompt that still has to be pasted. It is given only once, since a second paste could double it. */
  takePaste(): string | null {
    const text = readIfPresent(this.path('unpasted'));
    rmSync(this.path('unpasted'), { force: true });
    return text;
  }

  /** Null unless it is headless. */
  readOutput(): unknown[] | null {
    const path = this.path(OUTPUT_FILE);
    if (!statsOf(path)?.isFile()) return null;
    const stamp = stampOf(path);
    if (stamp !== this.output.stamp) this.output = { stamp, lines: jsonAtEnds(path) };
    return this.output.lines;
  }

  /** So that a headless agent that prints without end cannot fill the disk. */
  shortenLogs(): void {
    for (const name of [OUTPUT_FILE, ERRORS_FILE]) shortenLog(this.path(name));
  }
}

/** A FIFO refuses a writer until its reader is there, and again whenever it is full. */
async function whenReady(use: () => number, isAlive: () => Promise<boolean>): Promise<number> {
  const deadline = performance.now() + HAND_OVER_MS;
  for (let tries = 1; performance.now() < deadline; tries++) {
    try {
      return use();
    } catch (error) {
      if (!hasCode(error, 'ENXIO', 'EAGAIN', 'EPIPE')) throw error;
      if (hasCode(error, 'EPIPE') || (tries % TRIES_PER_LOOK === 0 && !(await isAlive())))
        throw new CutShort("The agent's launcher was killed as it started.", 'Try again.', 1);
      await sleep(1);
    }
  }
  throw new KliqueError("The agent's launcher did not start within 30 s.", '', 1);
}
