import { isAbsolute, join } from 'node:path';
import type { Places } from './places.ts';
import { textOf } from './read-text.ts';
import { type Status, type TestRun, totalOf } from './test-run.ts';

// node:test reports a file that told of no test as one test, named by its path. That is a plain script, a module that
// the tests share, or a file of tests that ended before they ran.

const MAX_FILES = 2000;

export interface FileEntry {
  path: string;
  status: Status;
}

export function isFileEntry(title: string, places: Places): boolean {
  if (!/\.[cm]?[jt]sx?$/.test(title)) return false;
  if (isAbsolute(title) || places.file(title)) return true;
  return !/\s/.test(title) && /test|spec/.test(title);
}

/** Plain scripts are counted and not named. A file that uses node:test counts nothing, so its tests show as vanished. */
export function addFileEntries(run: TestRun, entries: readonly FileEntry[], places: Places): void {
  let hasNames = totalOf(run) > 0;
  for (const { path, status } of entries.slice(0, MAX_FILES)) {
    const file = places.file(path);
    const text = file === null ? null : textOf(join(places.worktree, file));
    if (text !== null && /['"]node:test['"]/.test(text)) hasNames = true;
    else if (text === null || /assert|expect|throw|exit/i.test(text)) run[status]++;
  }
  if (!hasNames && totalOf(run) > 0) run.tests = null;
}
