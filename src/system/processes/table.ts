/** What the system tells of its processes: from /proc on Linux, and from ps and lsof on macOS. */

import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { orElse } from '../../errors.ts';
import { basicEnvironment, findProgram } from '../environment/environment.ts';
import { exec } from '../exec.ts';

const KERNEL_THREAD = 0x200000;

export function hasProc(): boolean {
  return existsSync('/proc/self/stat');
}

/** Needs /proc. Null for a process that has died, and for one of the kernel's. */
export function readProcess(pid: number): { pid: number; parent: number; name: string } | null {
  const stat = readProcFile(`/proc/${pid}/stat`).toString('latin1');
  const end = stat.lastIndexOf(')');
  const [state, parent, , , , , flags] = stat.slice(end + 2).split(' ', 7);
  if (!state || state === 'Z' || Number(flags) & KERNEL_THREAD) return null;
  return { pid, parent: Number(parent), name: stat.slice(stat.indexOf('(') + 1, end) };
}

/** Needs /proc. */
export function listPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

/** Needs /proc. */
export function listProcesses() {
  return listPids().flatMap((pid) => readProcess(pid) ?? []);
}

/** By process id, what ps prints for these columns. With -E among the flags, a command ends in its environment. */
export async function ps(flags: string, columns: string): Promise<Map<number, string>> {
  const { stdout } = await exec('ps', [flags, '-o', `pid=,${columns}`], { env: basicEnvironment() });
  return new Map([...stdout.matchAll(/^ *(\d+) +(.*)$/gm)].map(([, pid, value = '']) => [Number(pid), value]));
}

/** The folder that each process works in, on a system with no /proc. One that lsof does not tell of is left out. */
export async function workingFolders(pids: readonly number[]): Promise<Map<number, string>> {
  const env = basicEnvironment();
  // That is where macOS has it, and a short PATH lacks it.
  const lsof = findProgram('lsof', { PATH: `${env.PATH}:/usr/sbin` }, '/');
  if (!lsof || pids.length === 0) return new Map();
  const { stdout } = await exec(lsof, ['-n', '-P', '-a', '-d', 'cwd', '-Fpn', '-p', pids.join(',')], { env });
  // A name that is no plain path holds an error or an escape.
  const rows = [...stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(\/[^\\\n]*)$/gm)];
  return new Map(rows.map(([, pid, folder = '']) => [Number(pid), folder]));
}

const buffer = Buffer.allocUnsafe(64 * 1024);

/** Valid until the next call. There are hundreds to read at each hand-off, and `readFileSync` is several times slower. */
export function readProcFile(path: string): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const length = readSync(file, buffer, 0, buffer.length, null);
    return length < buffer.length ? buffer.subarray(0, length) : readFileSync(path);
  } catch {
    // The process has gone, or is another user's.
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** One that has died counts as gone where the system tells, since in a container nobody may ever reap it. */
export function isRunning(pid: number): boolean {
  return orElse(() => process.kill(pid, 0) && !/\) Z [^)]*$/.test(String(readProcFile(`/proc/${pid}/stat`))), false);
}
