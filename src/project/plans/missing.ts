import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import type { Finding } from '../../plan/lint/lint.ts';
import { missingFindings } from '../../plan/lint/missing.ts';
import { readTextFile } from '../trackers/editing/text-file.ts';
import type { PlanFile } from './load.ts';

/** Holds a plan, as it is written, against a checkout's files. A folder that is no repository tells nothing. */
export function missingFrom(repo: string, file: Pick<PlanFile, 'plan' | 'text' | 'folder'>): Finding[] {
  if (!existsSync(join(repo, '.git'))) return [];
  const texts = new Map<string, string | null>();
  return missingFindings(file, {
    has: (path) => existsSync(join(repo, path)),
    read(path) {
      if (!texts.has(path)) texts.set(path, unlessRefused(() => readTextFile(join(repo, path), path))?.text ?? null);
      return texts.get(path) ?? null;
    },
  });
}
