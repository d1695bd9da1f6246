/** The script through which an agent starts. It leaves files that tell any later engine whether it began and how it ended. */

import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CutShort, hasCode, KliqueError } from '../../errors.ts';
import { shellJoin, shellQuote } from '../../text/shell-quote.ts';
import { basicEnvironment, type Environment, findProgram } from '../environment/environment.ts';
import { readIfPresent } from '../files.ts';
import { basicShell } from '../resident-shell.ts';
import { both, poll } from '../wait.ts';

export const STARTED_FILE = 'started';
export const EXIT_FILE = 'exit';
export const OUTPUT_FILE = 'stdout.log';
export const ERRORS_FILE = 'stderr.log';
const HAND_OVER_MS = 30_000;
const TRIES_PER_LOOK = 200;

// `klique_whole` is the last line that is handed over, so an engine that died while writing starts nothing.
// `.` would not do: on macOS, /bin/sh reads only as much of a file as its size says, and a FIFO has none.
const START =
  'eval "$("$2" "$3")"; [ "$klique_whole" ] || exit 125; : > "$1/started"; cd "$2" || exit 125; ' +
  '[ -z "$3" ] || exec < "$3"; shift 3; exec "$@"';

/** Where a launcher waits. All of it is known before what it is to start. */
interface LauncherPlace {
  /** Gets the launcher's files. */
  folder: string;
  /** The program's output goes to files in the folder. */
  isHeadless: boolean;
  fifo: string;
}

export interface Launched {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** A file to give it as standard input, in place of the terminal. */
  stdin: string | null;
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

/**
 * Starts the launcher while `prepare` works out its program. That goes through a FIFO, so that the environment is in no
 * file and no argv.
 */
export async function launch(
  place: LauncherPlace,
  host: LauncherHost,
  prepare: () => Promise<Launched>,
): Promise<void> {
  const starting = startLauncher(place, host).finally(() => rmSync(place.fifo, { force: true }));
  const [program, fifo] = await both(prepare(), starting).catch(async (error: unknown) => {
    await starting.then((open) => dismiss(open, host)).catch(() => {});
    throw error;
  });
  try {
    const bytes = Buffer.from(commandsFor(place, program));
    for (let sent = 0; sent < bytes.length; ) sent += await whenReady(() => writeSync(fifo, bytes, sent), host);
  } finally {
    closeSync(fifo);
  }
}

/** A launcher that is handed nothing exits. Its status must not arrive late, and pass for that of the next one. */
async function dismiss(fifo: number, host: LauncherHost): Promise<void> {
  closeSync(fifo);
  await poll(HAND_OVER_MS, 10, undefined, async () => !(await host.isAlive()));
}

/** Returns the FIFO, which it opens at once, so that the launcher exits if the engine does. */
async function startLauncher(place: LauncherPlace, host: LauncherHost): Promise<number> {
  const script = join(place.folder, 'launch.sh');
  writeFileSync(script, scriptFor(place));
  const { code, stderr } = await basicShell().run('mkfifo', ['-m', '600', place.fifo]);
  if (code !== 0) throw new KliqueError(`mkfifo failed: ${stderr.trim()}`, 'KLIQUE_HOME has to be on a local disk.', 1);
  await host.spawn(['/bin/sh', script]);
  return whenReady(() => openSync(place.fifo, constants.O_WRONLY | constants.O_NONBLOCK), host);
}

function scriptFor({ folder, isHeadless, fifo }: LauncherPlace): string {
  const cat = findProgram('cat', basicEnvironment(), '/') ?? 'cat';
  const command = shellJoin(['/bin/sh', '-c', START, 'klique', folder, cat, fifo]);
  const [output, errors, exit] = [OUTPUT_FILE, ERRORS_FILE, EXIT_FILE].map((name) => shellQuote(join(folder, name)));
  // Descriptor 3 tells that the launcher lives, so nothing that it starts may keep it.
  // Appending lets the agent write on after its log has been shortened.
  const redirects = isHeadless ? ` >> ${output} 2>> ${errors} 3<&-` : '';
  // The launcher outlives a Ctrl-C or a SIGTERM, to record how the agent ended.
  return `trap : INT QUIT TERM\nenv -i "TERM=$TERM" ${command}${redirects}\necho $? > ${exit}\n`;
}

function commandsFor({ folder }: LauncherPlace, { argv, cwd, env, stdin }: Launched): string {
  const exports = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name) && !/^(TERM|SHELLOPTS|BASHOPTS|E?UID|PPID)$/.test(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  return `${exports.join('')}set -- ${shellJoin([folder, cwd, stdin ?? '', ...argv])}\nklique_whole=1\n`;
}

/** A FIFO refuses a writer until its reader is there, and again whenever it is full. */
async function whenReady(use: () => number, { isAlive }: LauncherHost): Promise<number> {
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
