import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Home } from '../../store/home.ts';
import { StateFile } from '../../store/state-file.ts';
import { type Environment, findProgram } from '../../system/environment/environment.ts';
import { formatSize } from '../../text/bytes.ts';
import { type Finding, ok, problem, warning } from './finding.ts';
import { askVersion, compareVersions } from './probe.ts';

// This is the first git whose rev-parse has --end-of-options.
const OLDEST_GIT = '2.30';
const TESTED_TMUX = '3.1';
const LOW_BYTES = 2 ** 30;
const FULL_BYTES = 50 * 2 ** 20;

const install = (name: string) => `${process.platform === 'darwin' ? 'brew' : 'sudo apt-get'} install ${name}`;

export async function checkGit(env: Environment): Promise<Finding> {
  const version = await askVersion(['git', '--version'], env);
  if (!version) return problem('git', 'git is not on PATH, or does not start.', `Install it: ${install('git')}`);
  if (compareVersions(version, OLDEST_GIT) >= 0) return ok('git', version);
  return problem('git', `${version} is too old.`, `Upgrade to ${OLDEST_GIT} or later.`);
}

export async function checkTmux(env: Environment): Promise<Finding> {
  if (!findProgram('tmux', env, '/')) {
    const text = 'tmux is not on PATH, so agents run headless: you cannot attach to them, or start an instance.';
    return warning('tmux', text, `Install it: ${install('tmux')}`);
  }
  const version = await askVersion(['tmux', '-V'], env);
  if (!version) return warning('tmux', '"tmux -V" tells no version.', 'If tmux does not work, use --headless.');
  if (compareVersions(version, TESTED_TMUX) >= 0) return ok('tmux', version);
  const text = `${version} is older than ${TESTED_TMUX}, the oldest that klique is tested with.`;
  return warning('tmux', text, 'If panes misbehave, upgrade it or use --headless.');
}

export function checkHome(home: Home): Finding {
  const nearest = nearestExisting(home.folder);
  if (!isWritableFolder(nearest)) {
    const cure = 'Set KLIQUE_HOME to a folder that you can write to.';
    return problem('home', `klique cannot write to ${home.folder}.`, cure);
  }
  home.requirePrivateSockets();
  // Reading the state throws if it is damaged.
  new StateFile(home);
  return ok('home', nearest === home.folder ? nearest : `${home.folder}, which the first run makes`);
}

/** The worktrees and the repository's objects may lie on different disks. The fuller one counts. */
export function checkDisk(folders: readonly string[]): Finding[] {
  const spaces = folders.map(nearestExisting).flatMap((folder) => {
    const { bavail, bsize, blocks } = statfsSync(folder);
    // Some network and virtual file systems report no size at all.
    return blocks > 0 ? [{ folder, free: bavail * bsize }] : [];
  });
  const [least] = spaces.toSorted((a, b) => a.free - b.free);
  return least ? [judgeSpace(least.folder, least.free)] : [];
}

export function judgeSpace(folder: string, free: number): Finding {
  if (free >= LOW_BYTES) return ok('disk', `${formatSize(free)} free`);
  const cure = 'Make room; klique clean --all shows what klique itself takes.';
  const report = free < FULL_BYTES ? problem : warning;
  return report('disk', `Only ${formatSize(free)} is free on the disk of ${folder}.`, cure);
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
