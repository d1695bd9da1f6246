import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { hasCode } from '../../errors.ts';
import { hasProc, listProcesses, ps, readProcFile, workingFolders } from './table.ts';

const GIT_PROGRAM = /^git(-|$)/;

/** These live for hours, as under an editor, and take no lock. */
const LOCKLESS = /^\S*git(?: -[cC] \S+| --[\w-]+)*[ -](?:fsmonitor--daemon|credential-cache--daemon|cat-file)(?: |$)/;

/** The gits that may hold a lock in these places. One whose folder the system does not tell counts. */
export async function gitsIn(places: readonly string[]): Promise<number[]> {
  const folders = places.filter((place) => existsSync(place)).map((place) => `${realpathSync(place)}/`);
  const isInside = (cwd: string) => folders.some((folder) => `${cwd}/`.startsWith(folder));
  if (!hasProc()) {
    const [programs, commands] = await Promise.all([ps('-xww', 'comm='), ps('-xww', 'command=')]);
    const gits = [...programs.keys()].filter(
      (pid) => GIT_PROGRAM.test(basename(programs.get(pid) ?? '')) && !LOCKLESS.test(commands.get(pid) ?? ''),
    );
    const cwds = await workingFolders(gits);
    return gits.filter((pid) => !cwds.has(pid) || isInside(cwds.get(pid) ?? ''));
  }
  return listProcesses().flatMap(({ pid, name }) => {
    if (!GIT_PROGRAM.test(name) || LOCKLESS.test(String(readProcFile(`/proc/${pid}/cmdline`)).replaceAll('\0', ' ')))
      return [];
    try {
      return isInside(readlinkSync(`/proc/${pid}/cwd`)) ? pid : [];
    } catch (error) {
      // Another user's git, as under sudo, may be working anywhere.
      return hasCode(error, 'EACCES', 'EPERM') ? pid : [];
    }
  });
}
