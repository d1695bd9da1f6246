import { spawn } from 'node:child_process';
import type { Environment } from '../../system/environment/environment.ts';
import { signal } from '../../system/processes/end.ts';
import { plainOutput } from '../../text/printable.ts';

const MAX_OUTPUT_LENGTH = 20_000;
// Some agent CLIs take seconds just to load.
const VERSION_MS = 10_000;

/** Asks a program one thing. It has no terminal to prompt on, and at the limit it ends with all that it started. */
export function probe(argv: readonly string[], cwd: string, env: Environment, limitMs: number) {
  const [program = '', ...args] = argv;
  return new Promise<{ isOk: boolean; timedOut: boolean; output: string }>((resolve) => {
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    const streams = [child.stdout, child.stderr];
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(0, MAX_OUTPUT_LENGTH);
      });
    }
    const finish = () => {
      clearTimeout(timer);
      for (const stream of streams) stream.destroy();
      const timedOut = child.exitCode === null && child.signalCode === null && child.pid !== undefined;
      if (timedOut && child.pid) signal(-child.pid, 'SIGKILL');
      resolve({ isOk: child.exitCode === 0, timedOut, output: plainOutput(output).trim() });
    };
    let timer = setTimeout(finish, limitMs);
    child.on('error', ({ message }) => {
      output = message;
      finish();
    });
    child.on('close', finish).on('exit', () => {
      // An ssh master that it started may hold the pipes open for hours.
      clearTimeout(timer);
      timer = setTimeout(finish, 200).unref();
    });
  });
}

/** The first dotted number that the program prints, or null. It runs in `/`, where it finds no project's settings. */
export async function askVersion(argv: readonly string[], env: Environment): Promise<string | null> {
  const { isOk, output } = await probe(argv, '/', env, VERSION_MS);
  return (isOk && /\d+(?:\.\d+)+[a-z]?/.exec(output)?.[0]) || null;
}

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
