import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { KliqueError } from '../errors.ts';
import { tryLock } from '../shell/lock.ts';
import { Home } from '../store/layout.ts';
import { shellJoin } from '../text/shell-quote.ts';
import { Engine } from './engine.ts';
import { serve } from './server.ts';

async function main(): Promise<void> {
  const home = new Home();
  home.create();
  // The descriptor stays open, and so the lock held, until this process is gone.
  if ((await tryLock(home.engineLock)) === null) process.exit(0);
  writeCommand(home);
  const engine = new Engine(home);
  await engine.start();
  serve(engine);
}

main().catch((error: unknown) => {
  if (!(error instanceof KliqueError)) throw error;
  console.error(error.message);
  process.exit(2);
});

/** Agents call klique by this one path, whichever version and Node are installed now. */
function writeCommand(home: Home): void {
  const command = shellJoin([process.execPath, fileURLToPath(new URL('klique.js', import.meta.url))]);
  writeFileSync(`${home.bin}.new`, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
  renameSync(`${home.bin}.new`, home.bin);
}
