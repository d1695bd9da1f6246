import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { hasCode } from '../../errors.ts';
import { basicEnvironment } from '../environment/environment.ts';
import { exec } from '../exec.ts';
import { workingFolders } from '../working-folders.ts';

const GIT_PROGRAM = /^git(-|$)/;

/** These live for hours, as under an editor, and take no lock. */
const LOCKLESS = /^\S*git(?: -[cC] \S+| --[\w-]+)*[ -](?:fsmonitor--daemon|credential-cache--daemon|cat-file)(?: |$)/;

/** The gits that may hold a lock in these places. One whose folder the system does not tell counts. */
export async function gitsIn(places: readonly string[]): Promise<number[]> {
  const folders = places.filter((place) => existsSync(place)).map((place) => `${realpathSync(place)}/`);
  const isInside = (cwd: string) => folders.some((folder) => `${cwd}/`.startsWith(folder));
  if (!existsSync('/proc/self/cwd')) {
    const [programs, commands] = await Promise.all([psColumn('comm'), psColumn('command')]);
    const gits = [...programs.keys()].filter(
      (pid) => GIT_PROGRAM.test(basename(programs.get(pid) ?? '')) && !LOCKLESS.test(commands.get(pid) ?? ''),
    );
    const cwds = await workingFolders(gits);
    return gits.filter((pid) => !cwds.has(pid) || isInside(cwds.get(pid) ?? ''));
  }
  return readdirSync('/proc').flatMap((pid) => {
    let isGit = false;
    try {
      isGit = GIT_PROGRAM.test(readFileSync(`/proc/${pid}/comm`, 'utf8').trim());
      if (!isGit || LOCKLESS.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '))) return [];
      return isInside(readlinkSync(`/proc/${pid}/cwd`)) ? Number(pid) : [];
    } catch (error) {
      // Another user's git, as under sudo, may be working anywhere.
      return isGit && hasCode(error, 'EACCES', 'EPERM') ? Number(pid) : [];
    }
  });
}

async function psColumn(name: string): Promise<Map<number, string>> {
  const { stdout } = await exec('ps', ['-xww', '-o', `pid=,${name}=`], { env: basicEnvironment() });
  return new Map([...stdout.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, value = '']) => [Number(pid), value]));
}
