// What a process that was killed halfway through a write leaves behind.

import { type Dirent, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orElse } from '../errors.ts';
import { entriesOf } from './folders.ts';
import { isRunning } from './processes/table.ts';

/** Such a name ends in its writer's process id. git adds `.lock` to that of an index. */
const TEMPORARY = /\.(\d+)\.tmp(?:\.lock)?$/;

/** By default it is safe for a folder that clients write to as well. */
export function removeTempFiles(folder: string, isLeftOver = isOrphan): void {
  for (const entry of entriesOf(folder)) if (isLeftOver(entry)) rmSync(join(folder, entry.name), { force: true });
}

/** Makes a folder in the system's temporary one, for the caller to remove. It clears away those whose callers were killed. */
export function makeTempFolder(purpose: string): string {
  for (const { name } of entriesOf(tmpdir())) {
    const owner = new RegExp(`^klique-${purpose}-(\\d+)-\\w{6}$`).exec(name)?.[1];
    // It may be another user's.
    if (owner && !isRunning(Number(owner))) orElse(() => rmSync(join(tmpdir(), name), { recursive: true }), null);
  }
  return realpathSync(mkdtempSync(join(tmpdir(), `klique-${purpose}-${process.pid}-`)));
}

export function isOrphan(entry: Dirent): boolean {
  const writer = TEMPORARY.exec(entry.name)?.[1];
  return entry.isFile() && writer !== undefined && !isRunning(Number(writer));
}
