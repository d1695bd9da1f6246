/** The script through which an agent starts. It leaves files that tell any later engine whether it began and how it ended. */

import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CutShort, hasCode, KliqueError } from '../../errors.ts';
import { shellJoin, shellQuote } from '../../text/shell-quote.ts';
import { basicEnvironment, type Environment, findProgram } from '../environment/environment.ts';
import { readIfPresent } from '../files.ts';
import { basicShell } from '../resident-shell.ts';

export const STARTED_FILE = 'started';
export const EXIT_FILE = 'exit';
export const OUTPUT_FILE = 'stdout.log';
export const ERRORS_FILE = 'stderr.log';
const HAND_OVER_MS = 30_000;
const TRIES_PER_LOOK = 200;

// `klique_whole` is the last line of the environment, so an engine that died while writing it starts nothing.
// `.` would not do: on macOS, /bin/sh reads only as much of a file as its size says, and a FIFO has none.
const START =
  'eval "$("$3" "$4")"; [ "$klique_whole" ] || exit 125; : > "$1/started"; cd "$2" || exit 125; shift 4; exec "$@"';

export interface Launched {
  argv: readonly string[];
  /** A file to give it as standard input, in place of the terminal. */
  stdin: string | null;
  /** Gets the launcher's files. */
  folder: string;
  /** Its output goes to files in the folder. */
  isHeadless: boolean;
}

export interface LauncherHost {
  spawn(argv: string[]): Promise<void>;
  isAlive(): Promise<boolean>;
}

export function isStarted(folder: string): boolean {
  return existsSync(join(folder, STARTED_FILE));
}

/** Null until the program has exited. The shell makes the file before it writes the status. */
export function exitCodeIn(folder: string): number | null {
  const text = readIfPresent(join(folder, EXIT_FILE));
  return text?.endsWith('\n') ? Number(text) : null;
}

/** The environment goes through a FIFO, so that it is in no file and no argv. */
export async function startLauncher(
  program: Launched,
  cwd: string,
  env: Environment,
  host: LauncherHost,
  fifo: string,
): Promise<void> {
  const script = join(program.folder, 'launch.sh');
  const { code, stderr } = await basicShell().run('mkfifo', ['-m', '600', fifo]);
  if (code !== 0) throw new KliqueError(`mkfifo failed: ${stderr.trim()}`, 'KLIQUE_HOME has to be on a local disk.', 1);
  writeFileSync(script, scriptFor(program, cwd, fifo));
  await host.spawn(['/bin/sh', script]);
  await handOver(fifo, env, host.isAlive);
}

function scriptFor({ argv, stdin, folder, isHeadless }: Launched, cwd: string, fifo: string): string {
  const cat = findProgram('cat', basicEnvironment(), '/') ?? 'cat';
  const command = shellJoin(['/bin/sh', '-c', START, 'klique', folder, cwd, cat, fifo, ...argv]);
  const [output, errors, exit] = [OUTPUT_FILE, ERRORS_FILE, EXIT_FILE].map((name) => shellQuote(join(folder, name)));
  // Descriptor 3 tells that the launcher lives, so nothing that it starts may keep it.
  // Appending lets the agent write on after its log has been shortened.
  const redirects = [stdin && `< ${shellQuote(stdin)}`, isHeadless && `>> ${output} 2>> ${errors} 3<&-`];
  const line = [`env -i "TERM=$TERM" ${command}`, ...redirects].filter(Boolean).join(' ');
  // The launcher outlives a Ctrl-C or a SIGTERM, to record how the agent ended.
  return `trap : INT QUIT TERM\n${line}\necho $? > ${exit}\n`;
}

async function handOver(path: string, env: Environment, isAlive: () => Promise<boolean>): Promise<void> {
  const lines = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !/^(TERM|SHELLOPTS|BASHOPTS|E?UID|PPID)$/.test(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  const bytes = Buffer.from(`${lines.join('')}klique_whole=1\n`);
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
