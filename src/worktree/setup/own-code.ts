import { existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { checkoutsBeside } from '../../system/environment/checkouts.ts';
import { editableSources, installedSources, isPythonEnvironment } from '../../system/environment/editable-installs.ts';
import { listFiles } from '../../system/git/files.ts';
import { entryInto, isWithin } from '../../system/paths.ts';
import { oneLine } from '../../text/printable.ts';
import { someOf } from '../../text/words.ts';
import type { Worktree } from '../worktree.ts';

const MAX_NAMED = 3;

/**
 * Refuses a freshly set-up worktree whose installed packages load the project's code from a checkout, since its checks
 * would pass whatever a task does. What is at fault is removed, so that a retry installs into an empty place.
 */
export async function requireOwnCode({ path: worktree, repo, env, git }: Worktree): Promise<void> {
  const listed = await listFiles(git, 'untracked folders');
  const made = listed.map((name) => name.replace(/\/$/, ''));
  const checkouts = [worktree, ...checkoutsBeside(repo)];
  const isProjectCode = (place: string) =>
    existsSync(join(worktree, place)) && !made.some((name) => isWithin(place, name));
  const faults = made.flatMap((name) => {
    const folder = join(worktree, name);
    const sources = installedSources(folder);
    // PYTHONPATH already puts the worktree's code before these.
    const overtaken = isPythonEnvironment(folder) ? editableSources(env, repo) : [];
    const foreign = sources.filter((source) => {
      const entry = entryInto(checkouts, source);
      return entry && entry.folder !== worktree && isProjectCode(entry.place) && !overtaken.includes(entry.place);
    });
    return foreign.length > 0 ? [{ folder, foreign: [...new Set(foreign)] }] : [];
  });
  if (faults.length === 0) return;
  const lines = faults.map(({ folder, foreign }) =>
    oneLine(`The worktree's ${relative(worktree, folder)} loads code from ${someOf(foreign, MAX_NAMED)}.`),
  );
  for (const { folder } of faults) rmSync(folder, { recursive: true, force: true });
  throw new KliqueError(
    `${lines.join('\n')}\nChecks would test your checkout, and not the task.`,
    'Do not link that in "setup" or copy it with .worktreeinclude. Have "setup" in .klique/config.json install it, as "npm ci" or "python3 -m venv .venv && .venv/bin/pip install -e ." does. Then retry.',
    1,
  );
}
