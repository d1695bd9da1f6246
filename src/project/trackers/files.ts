import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, KliqueError, messageOf } from '../../errors.ts';
import { placeWithin } from '../../system/within.ts';
import { readTextFile } from './editing/text-file.ts';
import type { Files } from './tracker.ts';

/** The files of a checkout or a worktree. */
export function filesIn(root: string): Files {
  return {
    read: (path) => readTextFile(join(root, placeWithin(root, path)), path)?.text ?? null,
    list(folder) {
      const place = join(root, placeWithin(root, folder));
      try {
        const entries = readdirSync(place, { withFileTypes: true });
        return entries.flatMap((entry) => (entry.isDirectory() ? [] : [entry.name])).sort();
      } catch (error) {
        if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG')) return [];
        throw new KliqueError(`${folder} cannot be read: ${messageOf(error)}`, 'Check its permissions.');
      }
    },
  };
}
