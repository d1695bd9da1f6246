import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { orElse } from '../../errors.ts';
import { readStored, writeDurably } from '../../system/files.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';

const TOUCH_MS = 60_000;

/** The file holds only a hash, so whoever reads it cannot pass for the browser. */
const recordSchema = z.object({ hash: z.string(), name: z.string(), paired_at: z.string() });

interface Pairing {
  id: string;
  name: string;
  paired_at: string;
  seen_at: string;
}

/**
 * A browser holds two secrets. Its cookie goes to every port of the host, an agent's dev server too, so it also has a
 * key in its own origin's storage.
 */
interface Secrets {
  cookie: string;
  key: string;
}

/** The paired browsers, a file each. A file that is deleted counts at once. One that is added does not, if it is another's. */
export class Pairings {
  private readonly folder: string;
  private readonly idsByHash = new Map<string, string>();

  constructor(home: string) {
    this.folder = join(home, 'pairings');
    for (const { id, hash } of this.records()) this.idsByHash.set(hash, id);
  }

  list(): Pairing[] {
    return this.records()
      .map(({ id, name, paired_at }) => ({ id, name, paired_at, seen_at: new Date(this.seenMs(id)).toISOString() }))
      .sort((one, other) => one.paired_at.localeCompare(other.paired_at));
  }

  add(name: string): Secrets {
    const [id, secrets] = [randomBytes(3).toString('hex'), { cookie: newSecret(), key: newSecret() }];
    const record = { hash: hashOf(secrets), name, paired_at: new Date().toISOString() };
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeDurably(this.pathOf(id), JSON.stringify(record));
    this.idsByHash.set(record.hash, id);
    return secrets;
  }

  /** The id of the pairing that has these secrets, or null. */
  recognise(secrets: Secrets): string | null {
    const id = this.idsByHash.get(hashOf(secrets));
    if (!id || !this.has(id)) return null;
    if (Date.now() - this.seenMs(id) > TOUCH_MS)
      orElse(() => utimesSync(this.pathOf(id), new Date(), new Date()), null);
    return id;
  }

  has(id: string): boolean {
    return /^\w+$/.test(id) && existsSync(this.pathOf(id));
  }

  /** False when there is no such pairing. */
  revoke(id: string): boolean {
    if (!this.has(id)) return false;
    rmSync(this.pathOf(id), { force: true });
    return true;
  }

  private records() {
    return entriesOf(this.folder).flatMap(({ name }) => {
      const id = /^(\w+)\.json$/.exec(name)?.[1];
      const record = id && readStored(this.pathOf(id), recordSchema);
      return id && record ? { id, ...record } : [];
    });
  }

  private seenMs(id: string): number {
    return statsOf(this.pathOf(id))?.mtimeMs ?? 0;
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}

export function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

function hashOf({ cookie, key }: Secrets): string {
  return createHash('sha256')
    .update(JSON.stringify([cookie, key]))
    .digest('hex');
}
