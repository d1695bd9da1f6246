import { closeSync, openSync } from 'node:fs';
import { basicEnvironment, findProgram } from './environment/environment.ts';
import { exec } from './exec.ts';

// macOS has no flock(1), but it has perl.
const PERL_FLOCK = 'use Fcntl ":flock"; open(my $f, ">&=", 3) or exit 2; exit(flock($f, LOCK_EX | LOCK_NB) ? 0 : 1)';

/**
 * Takes a kernel lock and returns its descriptor, or null when another process holds it.
 * It lasts until every copy of the descriptor is closed, so even SIGKILL frees it at once.
 */
export async function tryLock(path: string): Promise<number | null> {
  const descriptor = openSync(path, 'a', 0o600);
  const options = { env: basicEnvironment(), descriptor };
  let isHeld = false;
  try {
    const { code, stderr } = findProgram('flock', options.env, '/')
      ? await exec('flock', ['-n', '3'], options)
      : await exec('perl', ['-e', PERL_FLOCK], options);
    if (code !== 0 && code !== 1) throw new Error(`Could not lock ${path}: ${stderr.trim()}`);
    isHeld = code === 0;
    return isHeld ? descriptor : null;
  } finally {
    if (!isHeld) closeSync(descriptor);
  }
}
