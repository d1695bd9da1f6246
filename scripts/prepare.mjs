// npm runs this before it packs the project, which includes installing it from a git URL.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { installDependencies, root } from './dependencies.mjs';

installDependencies();
await import('./build.mjs');
unlinkTemporaryClone();

/** A global install from git links the package's slot to a clone that npm is about to delete. */
function unlinkTemporaryClone() {
  const { npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (isGlobal !== 'true' || !prefix || !root.includes('git-clone')) return;
  const slot = join(prefix, 'lib', 'node_modules', 'klique');
  if (!lstatSync(slot, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(slot) !== realpathSync(root)) return;
  unlinkSync(slot);
  mkdirSync(slot);
}
