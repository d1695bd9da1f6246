import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { allClaims } from '../system/git/refs/claims.ts';
import { commonFolderOf, registeredWorktrees } from '../system/git/worktrees/links.ts';
import type { StateFile } from './state-file.ts';

/** The old paths of a moved checkout: the state has work at them that git now knows only at the new path. */
export function formerPlacesOf(repo: string, stored: StateFile): string[] {
  const others = [...stored.list(), ...stored.instances].filter((one) => one.repo !== repo);
  if (others.length === 0) return [];
  const here = idsKnownTo(repo);
  // A link that was left in the old place knows all that the new place does.
  const leadsHere = (place: string) => existsSync(place) && realpathSync(place) === repo;
  const candidates = others.filter((one) => here.has(one.id) || leadsHere(one.repo));
  return [...new Set(candidates.map((one) => one.repo))].filter((place) => {
    const there = idsKnownTo(place);
    return leadsHere(place) || !others.some((one) => one.repo === place && there.has(one.id));
  });
}

/** The runs and instances that have a claim or a worktree in a repository. */
function idsKnownTo(repo: string): Set<string> {
  const common = commonFolderOf(repo);
  if (!common) return new Set();
  const ofWorktrees = registeredWorktrees(common).flatMap(
    ({ worktree }) => /[-/]([0-9a-f]{8})(?:\/worktree)?$/.exec(dirname(worktree))?.[1] ?? [],
  );
  return new Set([...allClaims(common).map((folder) => basename(folder)), ...ofWorktrees]);
}
