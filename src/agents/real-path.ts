import { realpathSync } from 'node:fs';
import { statsOf } from '../system/folders.ts';

/** The agent CLIs know a folder by its path with no links in it. */
export function realPathOf(path: string): string {
  return statsOf(path) ? realpathSync(path) : path;
}
