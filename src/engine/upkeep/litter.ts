import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, foldersIn } from '../../shell/folders.ts';
import { isRunning } from '../../shell/processes.ts';
import { type Instance, launchFolder } from '../../store/instances.ts';
import type { Home } from '../../store/layout.ts';
import type { Run } from '../../workflow/state.ts';

/** What a process that was killed halfway through a write leaves behind. */

/** Such a name ends in its writer's process id. git adds `.lock` to that of an index. */
const TEMPORARY = /\.(\d+)\.tmp(?:\.lock)?$/;
const HALF_SAVED_STATE = /^(state|run)\.json\.\d+$/;

/** Before an engine starts anything, so no FIFO has a writer and no save is under way. */
export function sweepHome(home: Home, runs: readonly Run[], instances: readonly Instance[]): void {
  const ofRuns = runs.flatMap(({ id, tasks }) => {
    const ofTasks = tasks.flatMap(({ key, work }) => (work ? home.run(id, key) : []));
    return [home.run(id), ...ofTasks, ...ofTasks.flatMap(foldersIn)];
  });
  const ofInstances = instances.flatMap((instance) => [home.instance(instance.id), launchFolder(home, instance)]);
  for (const folder of [home.folder, home.path('engine'), home.path('bin'), ...ofRuns, ...ofInstances]) {
    for (const entry of entriesOf(folder)) {
      const isLitter = entry.isFIFO() || HALF_SAVED_STATE.test(entry.name) || isOrphan(entry.name);
      if (isLitter) rmSync(join(folder, entry.name), { force: true });
    }
  }
}

/** For a folder that clients write to as well. */
export function sweepFolder(folder: string): void {
  for (const { name } of entriesOf(folder)) if (isOrphan(name)) rmSync(join(folder, name), { force: true });
}

function isOrphan(name: string): boolean {
  const writer = TEMPORARY.exec(name)?.[1];
  return writer !== undefined && !isRunning(Number(writer));
}
