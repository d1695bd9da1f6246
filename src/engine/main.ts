import { KliqueError } from '../errors.ts';
import { EXIT_DISK_FULL, isOutOfSpace } from '../store/disk-space.ts';
import { Home } from '../store/home.ts';
import { writeKliqueCommand } from '../system/klique-command.ts';
import { tryLock } from '../system/lock.ts';
import { removeTempFilesOfHome } from './clean/temp-files.ts';
import { serve } from './daemon/server.ts';
import { Engine } from './engine.ts';
import { log } from './log.ts';

// What cannot be saved has not happened, so this is a crash like any other, and the next engine recovers from it.
process.on('uncaughtException', (error) => {
  log(isOutOfSpace(error) ? error.message : error);
  process.exit(isOutOfSpace(error) ? EXIT_DISK_FULL : 1);
});

async function main(): Promise<void> {
  const home = new Home();
  home.create();
  // The descriptor stays open, and so the lock held, until this process is gone.
  if ((await tryLock(home.engineLock)) === null) process.exit(0);
  // Agents call klique by this one path, whichever version and Node are installed now.
  writeKliqueCommand(home.bin);
  const engine = new Engine(home);
  removeTempFilesOfHome(home, Object.values(engine.runs.unfinished), engine.instances.all);
  await engine.start();
  serve(engine);
}

main().catch((error: unknown) => {
  if (!(error instanceof KliqueError)) throw error;
  console.error(error.message);
  process.exit(2);
});
