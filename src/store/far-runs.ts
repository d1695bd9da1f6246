import { KliqueError } from '../errors.ts';
import { readIfPresent, writeDurably } from '../system/files.ts';
import { type FarRun, type FarRuns, parseFarRuns } from './far-runs-schema.ts';
import type { Home } from './home.ts';

export type { FarRun, FarRuns, PrivateThings, SiteRecord } from './far-runs-schema.ts';

/** Clients only read it; the engine is the one writer. */
export function readFarRuns(home: Home): FarRuns {
  const json = readIfPresent(home.farRuns);
  const stored = json === null ? { last_site: 0, last_question: 0, sites: {}, runs: {} } : parseFarRuns(json);
  if (stored) return stored;
  throw new KliqueError(
    `${home.farRuns} is damaged, or was written by a newer klique. It has been left as it is.`,
    'Upgrade klique, or move the file away. Without it, klique no longer knows of its runs on other hosts.',
  );
}

export function saveFarRuns(home: Home, farRuns: FarRuns): void {
  writeDurably(home.farRuns, JSON.stringify(farRuns));
}

/** Whether the engine could bring the copy, or the branches here, more up to date. */
export function mayBeStale({ is_moving: isMoving, is_unplaced: isUnplaced }: FarRun): boolean {
  return isMoving || isUnplaced;
}
