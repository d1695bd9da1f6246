import { basename, dirname } from 'node:path';
import type { Home } from '../../store/home.ts';
import { type Instance, launchFolder } from '../../store/instances.ts';
import { foldersIn } from '../../system/folders.ts';
import { isOrphan, removeTempFiles } from '../../system/temp-files.ts';
import type { Run } from '../../workflow/state.ts';

/** This runs before the engine starts anything, so no FIFO has a writer and no save is under way. */
export function removeTempFilesOfHome(home: Home, runs: readonly Run[], instances: readonly Instance[]): void {
  const ofRuns = runs.flatMap(({ id, tasks }) => {
    const ofTasks = tasks.flatMap(({ key, work }) => (work ? home.run(id, key) : []));
    return [home.run(id), ...foldersIn(home.run(id)), ...ofTasks.flatMap(foldersIn)];
  });
  const ofInstances = instances.flatMap((instance) => [home.instance(instance.id), launchFolder(home, instance)]);
  // KLIQUE_HOME may be a folder that other programs use too.
  for (const file of [home.state, home.farRuns, home.bin])
    removeTempFiles(dirname(file), (entry) => entry.name.startsWith(basename(file)) && isOrphan(entry));
  for (const folder of [home.path('engine'), ...foldersIn(home.path('repositories')), ...ofRuns, ...ofInstances])
    removeTempFiles(folder, (entry) => entry.isFIFO() || isOrphan(entry));
}
