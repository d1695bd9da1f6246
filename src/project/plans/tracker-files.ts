import { existsSync } from 'node:fs';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { readStored } from '../../system/files.ts';
import type { Files } from '../trackers/tracker.ts';

/** What a tracker read apart from the plan itself, by path from the repository's root. A missing file is null. */
export interface Companions {
  files: Map<string, string | null>;
  folders: Map<string, string[]>;
}

/** Wraps `source`, so that whatever is read through it is kept in `companions`. */
export function recordReads(source: Files): { files: Files; companions: Companions } {
  const companions: Companions = { files: new Map(), folders: new Map() };
  const files: Files = {
    read: (path) => cached(companions.files, path, () => source.read(path)),
    list: (folder) => cached(companions.folders, folder, () => source.list(folder)),
  };
  return { files, companions };
}

export function companionsJson({ files, folders }: Companions): string {
  return JSON.stringify({ files: [...files], folders: [...folders] });
}

/** The files that were saved at this path, or none. */
export function loadSavedFiles(path: string): Files {
  const schema = z.object({
    files: z.array(z.tuple([z.string(), z.string().nullable()])),
    folders: z.array(z.tuple([z.string(), z.array(z.string())])),
  });
  const saved = readStored(path, schema);
  if (!saved && existsSync(path))
    throw new KliqueError(`${path}, the copy of the plan's task files, is damaged.`, 'Put the plan back in its place.');
  const [files, folders] = [new Map(saved?.files), new Map(saved?.folders)];
  return { read: (name) => files.get(name) ?? null, list: (folder) => folders.get(folder) ?? [] };
}

function cached<T>(known: Map<string, T>, key: string, read: () => T): T {
  const found = known.get(key);
  if (found !== undefined) return found;
  const value = read();
  known.set(key, value);
  return value;
}
