import { type Dirent, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Home } from '../../store/home.ts';
import { type Instance, launchFolder } from '../../store/instances.ts';
import { entriesOf, foldersIn } from '../../system/folders.ts';
import { isRunning } from '../../system/processes.ts';
import type { Run } from '../../workflow/state.ts';

/** What a process that was killed halfway through a write leaves behind. */

/** Such a name ends in its writer's process id. git adds `.lock` to that of an index. */
const TEMPORARY = /\.(\d+)\.tmp(?:\.lock)?$/;

/** Before an engine starts anything, so no FIFO has a writer and no save is under way. */
export function sweepHome(home: Home, runs: readonly Run[], instances: readonly Instance[]): void {
  const ofRuns = runs.flatMap(({ id, tasks }) => {
    const ofTasks = tasks.flatMap(({ key, work }) => (work ? home.run(id, key) : []));
    return [home.run(id), ...foldersIn(home.run(id)), ...ofTasks.flatMap(foldersIn)];
  });
  const ofInstances = instances.flatMap((instance) => [home.instance(instance.id), launchFolder(home, instance)]);
  // KLIQUE_HOME may be a folder that other programs use too.
  for (const file of [home.state, home.bin])
    sweepFolder(dirname(file), (entry) => entry.name.startsWith(basename(file)) && isOrphan(entry));
  for (const folder of [home.path('engine'), ...ofRuns, ...ofInstances])
    sweepFolder(folder, (entry) => entry.isFIFO() || isOrphan(entry));
}

/** By default it is safe for a folder that clients write to as well. */
export function sweepFolder(folder: string, isLitter = isOrphan): void {
  for (const entry of entriesOf(folder)) if (isLitter(entry)) rmSync(join(folder, entry.name), { force: true });
}

function isOrphan(entry: Dirent): boolean {
  const writer = TEMPORARY.exec(entry.name)?.[1];
  return entry.isFile() && writer !== undefined && !isRunning(Number(writer));
}
