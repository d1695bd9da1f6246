import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { signal } from '../../src/system/processes/end.ts';
import { processesOf } from './leftovers.ts';
import { until } from './until.ts';

/** What a power cut can make of a file that was never synced. */
export const DAMAGE = {
  emptied: (path) => writeFileSync(path, ''),
  zeroed: (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length)),
  'cut short': (path) => {
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.subarray(0, bytes.length >> 1));
  },
  lost: (path) => rmSync(path),
};

/** Ends every process of the box, and lets none of them see another go. */
export function cutPower(box) {
  return until('the processes of the box to end', () => {
    const left = processesOf(box);
    for (const name of ['SIGSTOP', 'SIGKILL']) for (const { pid } of left) signal(pid, name);
    return left.length === 0;
  });
}

export function gitFolderOf(box, worktree) {
  return box.git('-C', worktree, 'rev-parse', '--absolute-git-dir');
}
