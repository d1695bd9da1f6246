import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf } from '../../system/folders.ts';

export const FINISHED_FOLDER = /^[._]?(?:completed?|archived?|archives|done|finished)$/i;
const OPEN_FOLDER = /^(?:active|current|pending|todo|in[-_]?progress|wip)$/i;
const DATE = /^(?:\d{4}-\d{2}-\d{2}|\d{8})[-_]/;

/** Where a plan that is no longer at `path` was archived, alone or with its folder. Null if it is still there, or lost. */
export function findMovedPlan(path: string): string | null {
  if (existsSync(path)) return null;
  const [folder, name] = [dirname(path), basename(path)];
  const places = [
    ...archived(folder, name),
    ...archived(dirname(folder), basename(folder)).map((place) => join(place, name)),
    ...(OPEN_FOLDER.test(basename(folder)) ? archived(dirname(folder), name) : []),
  ];
  return places.find((place) => existsSync(place)) ?? null;
}

/** Archiving may put a date before the name. The latest comes first. */
function archived(folder: string, name: string): string[] {
  return entriesOf(folder)
    .filter((entry) => FINISHED_FOLDER.test(entry.name))
    .flatMap((archive) =>
      entriesOf(join(folder, archive.name))
        .filter((entry) => entry.name === name || entry.name.replace(DATE, '') === name)
        .map((entry) => entry.name)
        .sort((a, b) => Number(b === name) - Number(a === name) || b.localeCompare(a))
        .map((found) => join(folder, archive.name, found)),
    );
}
