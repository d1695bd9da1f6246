import { join } from 'node:path';
import { writeAtomic } from '../../../system/files.ts';
import { EVENT_PREFIX } from '../../inbox.ts';
import type { Event } from '../messages.ts';

export type Tell = (event: Event) => void;

/** Files events for the engine, under names that keep their order. */
export function inboxAt(folder: string): Tell {
  let micros = 0;
  return (event) => {
    micros = Math.max(micros + 1, Date.now() * 1000);
    writeAtomic(join(folder, `${EVENT_PREFIX}${micros}-${process.pid}.json`), JSON.stringify(event));
  };
}
