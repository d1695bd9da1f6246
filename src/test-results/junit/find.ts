import { dirname, join, resolve } from 'node:path';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { allCommands } from '../../text/shell-script.ts';
import type { Places } from '../places.ts';

/** A folder of reports, or one on the way to it, as in build/test-results/test or target/nextest/ci. */
const REPORTS =
  /^\.?(?:(?:test|surefire|failsafe|junit)[-_]?(?:reports?|results?|output)|reports?|results|junit|nextest)$/i;
const OUTPUT = /^(?:build|target|out|tmp|coverage|artifacts|logs)$/;
const MAX_ENTRIES = 50_000;

/** The XML files that were written after `startMs`, in the usual places or at a path that the command names. */
export function findReports(command: string, places: Places, startMs: number): string[] {
  const found = new Set<string>();
  const endMs = Date.now() + 1;
  let entriesLeft = MAX_ENTRIES;
  const consider = (path: string) => {
    const writtenMs = Math.floor(statsOf(path)?.mtimeMs ?? 0);
    if (writtenMs > startMs && writtenMs <= endMs) found.add(path);
  };
  /** `depth` is how far to go into folders of any name. */
  const search = (folder: string, depth: number) => {
    for (const entry of entriesLeft > 0 ? entriesOf(folder) : []) {
      const path = join(folder, entry.name);
      if (entriesLeft-- <= 0) return;
      if (!entry.isDirectory()) {
        if (entry.name.endsWith('.xml')) consider(path);
      } else if (depth > 0) search(path, depth - 1);
      else if (REPORTS.test(entry.name)) search(path, 2);
      else if (OUTPUT.test(entry.name)) search(path, 0);
    }
  };
  for (const folder of places.folders()) search(folder, 0);

  let cwd = places.worktree;
  for (const [program, ...words] of allCommands(command)) {
    if (program === 'cd' && words[0]) {
      cwd = resolve(cwd, words[0]);
      search(cwd, 0);
    }
    for (const [index, word] of words.entries()) {
      const path = resolve(cwd, word.slice(Math.max(word.lastIndexOf('='), word.lastIndexOf(':')) + 1));
      const flag = word.includes('=') ? word : (words[index - 1] ?? '');
      if (path.endsWith('.xml') && path.includes('*')) search(dirname(path), 0);
      else if (/junit|report|result|xml/i.test(flag) && statsOf(path)?.isDirectory()) search(path, 1);
    }
  }
  // This also sees a redirection, and a variable that is set for one program.
  for (const word of command.split(/[\s=>:;'"]+/)) if (word.endsWith('.xml')) consider(resolve(cwd, word));
  for (const word of allCommands(command).flat())
    if (word.endsWith('.xml')) consider(resolve(cwd, word.slice(word.lastIndexOf('=') + 1)));
  return [...found].sort();
}
