import { basicEnvironment, findProgram } from './environment/environment.ts';
import { exec } from './exec.ts';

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
