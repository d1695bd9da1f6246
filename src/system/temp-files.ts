// What a process that was killed halfway through a write leaves behind.

import { type Dirent, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from './folders.ts';
import { isRunning } from './processes/table.ts';

/** Such a name ends in its writer's process id. git adds `.lock` to that of an index. */
const TEMPORARY = /\.(\d+)\.tmp(?:\.lock)?$/;

/** By default it is safe for a folder that clients write to as well. */
export function removeTempFiles(folder: string, isLeftOver = isOrphan): void {
  for (const entry of entriesOf(folder)) if (isLeftOver(entry)) rmSync(join(folder, entry.name), { force: true });
}

export function isOrphan(entry: Dirent): boolean {
  const writer = TEMPORARY.exec(entry.name)?.[1];
  return entry.isFile() && writer !== undefined && !isRunning(Number(writer));
}
