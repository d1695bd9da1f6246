import { mkdirSync, opendirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { EVENT_PREFIX } from '../agents/inbox.ts';
import { fieldOf } from '../agents/permissions/guard-hook.ts';
import { orElse } from '../errors.ts';
import { statsOf } from '../system/folders.ts';
import { atEntry, readWithin } from '../system/within.ts';

const MAX_EVENT_BYTES = 2 ** 19;
const MAX_KEPT_BYTES = 2 ** 20;
/** What an event counts for beyond its size, which bounds the number that each look has to go through. */
const BYTES_PER_EVENT = 1000;
const MAX_KINDS = 24;
/** The inbox is listed at each look, so files that have been read are moved aside in batches of this many. */
const BATCH = 500;

interface Kept {
  name: string;
  event: unknown;
  bytes: number;
}

/**
 * The events in an attempt's inbox. Each file is read once. Of too many, the oldest of the kind that takes the most
 * room are forgotten, so a flood of tool calls costs no prompt and no end of a turn.
 */
export class HookEvents {
  /** How many there had been at the last `read`. */
  count = 0;
  private readonly archive: string;
  /** The files in the inbox that have been read. */
  private readonly seen = new Set<string>();
  private readonly kinds = new Map<unknown, { events: Kept[]; bytes: number }>();
  private bytes = 0;
  private latest: unknown[] = [];

  constructor(private readonly inbox: string) {
    this.archive = join(inbox, 'read');
  }

  /** Oldest first. */
  read(): readonly unknown[] {
    const before = this.count;
    if (before === 0) for (const name of [...eventsIn(this.archive)].sort()) this.take(this.archive, name);
    for (const name of [...eventsIn(this.inbox)].sort()) {
      if (this.seen.has(name)) continue;
      if (this.seen.size === BATCH) this.moveAside();
      this.seen.add(name);
      this.take(this.inbox, name);
    }
    if (this.count === before) return this.latest;
    const all = [...this.kinds.values()].flatMap(({ events }) => events);
    this.latest = all.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ event }) => event);
    return this.latest;
  }

  /** All of them, from the disk and one at a time. */
  *[Symbol.iterator](): Iterator<unknown> {
    for (const folder of [this.archive, this.inbox])
      for (const name of eventsIn(folder)) yield load(this.inbox, folder, name)?.event;
  }

  private take(folder: string, name: string): void {
    this.count++;
    const kept = load(this.inbox, folder, name);
    if (kept) this.keep(kept);
  }

  private moveAside(): void {
    try {
      mkdirSync(this.archive, { recursive: true });
      for (const name of this.seen) {
        atEntry(this.inbox, join(this.archive, name), (archived) => {
          renameSync(join(this.inbox, name), archived);
          this.seen.delete(name);
        });
      }
    } catch {
      // What stays, as on a full disk, only makes each look slower.
    }
  }

  private keep(kept: Kept): void {
    const named = fieldOf(kept.event, 'hook_event_name') ?? fieldOf(kept.event, 'type');
    const key = this.kinds.has(named) || this.kinds.size < MAX_KINDS ? named : undefined;
    const kind = this.kinds.get(key) ?? { events: [], bytes: 0 };
    this.kinds.set(key, kind);
    kind.events.push(kept);
    kind.bytes += kept.bytes;
    this.bytes += kept.bytes;
    while (this.bytes > MAX_KEPT_BYTES) {
      const [largest] = [...this.kinds.values()]
        .filter(({ events }) => events.length > 1)
        .sort((a, b) => b.bytes - a.bytes);
      const oldest = largest?.events.shift();
      if (!largest || !oldest) return;
      largest.bytes -= oldest.bytes;
      this.bytes -= oldest.bytes;
    }
  }
}

/** Gives the events' file names in no order, and never holds a list of them all. */
function* eventsIn(folder: string): Generator<string> {
  if (!statsOf(folder)?.isDirectory()) return;
  const entries = opendirSync(folder);
  try {
    for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
      if (entry.name.startsWith(EVENT_PREFIX) && entry.name.endsWith('.json')) yield entry.name;
    }
  } finally {
    entries.closeSync();
  }
}

function load(inbox: string, folder: string, name: string): Kept | null {
  const bytes = readWithin(inbox, join(folder, name), MAX_EVENT_BYTES);
  // The agent can write anything here. What is no event is passed over.
  return orElse(
    () => bytes && { name, event: JSON.parse(bytes.toString()), bytes: bytes.length + BYTES_PER_EVENT },
    null,
  );
}
