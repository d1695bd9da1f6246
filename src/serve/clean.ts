import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Client } from '../client/client.ts';
import { orElse } from '../errors.ts';
import { type Home, runIdOf } from '../store/home.ts';
import { archivedRun, StateFile } from '../store/state-file.ts';
import type { Git } from '../system/git/git.ts';
import { currentBranch, deleteRef } from '../system/git/refs/refs.ts';

/** Removes a finished run's worktrees, as `klique clean` does. Returns why one stays, if it does. */
export async function removeWorktrees(client: Client, repo: string, id: string): Promise<string | null> {
  if (!existsSync(repo)) return null;
  const scope = { repo, is_gone: false, run_days: 0, saved_days: null };
  const { items } = await client.surveyDisk(scope);
  for (const item of items.filter(({ kind, name }) => kind === 'worktree' && runIdOf(name) === id)) {
    const { stays } = item.stays ? item : await client.clean(scope, item);
    if (stays) return stays;
  }
  return null;
}

/** Forgets a finished run whose branches the person has, so that a later run goes by their branches alone. */
export async function forgetRun(home: Home, git: Git, id: string): Promise<void> {
  const run = archivedRun(home, id);
  const unfinished = Object.values(new StateFile(home).state.plans);
  if (!run || unfinished.some((other) => other.id === id)) return;
  const others = unfinished.filter(({ repo }) => repo === git.folder);
  const needed = [
    await currentBranch(git),
    ...others.flatMap(({ base, below, deliveries }) => [
      ...[base, ...below].map(({ name }) => name),
      ...deliveries.map(({ branch }) => branch),
    ]),
  ];
  for (const { branch } of run.deliveries) if (!needed.includes(branch)) await deleteRef(git, `refs/heads/${branch}`);
  rmSync(home.run(id), { recursive: true, force: true });
}

/** Only what klique made goes, since the site's folder may be a volume's root. */
export function removeSite(home: Home): void {
  const site = dirname(home.folder);
  for (const part of [home.sockets, home.folder, ...['klique', 'checkouts', 'builds'].map((name) => join(site, name))])
    rmSync(part, { recursive: true, force: true, maxRetries: 3 });
  orElse(() => rmdirSync(site), null);
}
