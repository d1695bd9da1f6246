import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../store/home.ts';
import { readStored, writeIfChanged } from '../../system/files.ts';
import type { Setting } from '../../system/git/config/shared-settings.ts';
import { refsSchema } from '../../system/git/refs/shared-refs.ts';

const settingSchema = z.object({
  kind: z.enum(['config', 'file']),
  place: z.string(),
  name: z.string(),
  hash: z.string(),
});
export type KnownSetting = z.infer<typeof settingSchema>;

const lookSchema = refsSchema.extend({ scopes: z.record(z.string(), z.array(settingSchema)) });
export type Look = z.infer<typeof lookSchema>;

/** Who is at work: an agent or a check, set-up, or that of a worktree that is soon removed. `key` is the task's or the delivery's. */
const workerSchema = z.object({
  run: z.string(),
  key: z.string(),
  worktree: z.string(),
  kind: z.enum(['work', 'setup', 'trial']),
});
export type Worker = z.infer<typeof workerSchema>;

/** What klique last saw of a repository, and who has been at work in it since. It outlasts the engine. */
export class RepositoryRecord {
  look: Look | null;
  workers: Worker[];
  private readonly folder: string;

  constructor(home: Home, repo: string) {
    this.folder = home.path('repositories', createHash('sha256').update(repo).digest('hex').slice(0, 16));
    this.look = readStored(join(this.folder, 'look.json'), lookSchema);
    this.workers = readStored(join(this.folder, 'workers.json'), z.array(workerSchema)) ?? [];
  }

  save(look: Look, workers: Worker[]): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeIfChanged(join(this.folder, 'look.json'), JSON.stringify(look));
    writeIfChanged(join(this.folder, 'workers.json'), JSON.stringify(workers));
    Object.assign(this, { look, workers });
  }

  /** Each version of a setting is kept, since a hook that was deleted is in no commit. */
  keep({ hash, content }: Setting): void {
    if (!content || existsSync(this.copyPath(hash))) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.copyPath(hash), content, { mode: 0o600, flush: true });
  }

  copyOf(hash: string): Buffer | null {
    return existsSync(this.copyPath(hash)) ? readFileSync(this.copyPath(hash)) : null;
  }

  copyPath(hash: string): string {
    return join(this.folder, hash);
  }
}
