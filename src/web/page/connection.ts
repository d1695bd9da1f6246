import type { Beat } from '../server/news.ts';
import { HEARTBEAT_MS } from '../shared.ts';
import { Refusal, request } from './server.ts';
import { Store, useStore } from './store.ts';

const RETRY_MS = 1000;

export interface Connection {
  state: 'connecting' | 'live' | 'offline' | 'unpaired';
  engine: Beat['engine'];
  /** Grows whenever anything may have changed. */
  changes: number;
}

const connection = new Store<Connection>({ state: 'connecting', engine: 'unknown', changes: 0 });

export function useConnection(): Connection {
  return useStore(connection);
}

/** Makes every page read its data again. */
export function refresh(changed: Partial<Connection> = {}): void {
  connection.set({ ...connection.value, ...changed, changes: connection.value.changes + 1 });
}

/** Follows the server's events for as long as the page is open. */
export async function stayConnected(): Promise<void> {
  let line = new AbortController();
  let isAsked = false;
  // After sleep, a connection can look open and be dead.
  const reconnect = () => {
    isAsked = document.visibilityState === 'visible';
    if (isAsked) line.abort();
  };
  addEventListener('online', reconnect);
  addEventListener('offline', () => line.abort());
  document.addEventListener('visibilitychange', reconnect);
  for (;;) {
    line = new AbortController();
    isAsked = false;
    const failure = await follow(line).catch((error: unknown) => error);
    if (failure instanceof Refusal && failure.status === 401) return refresh({ state: 'unpaired' });
    if (isAsked) continue;
    if (connection.value.state !== 'offline') refresh({ state: 'offline' });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function follow(line: AbortController): Promise<void> {
  const giveUpSoon = () => setTimeout(() => line.abort(), 2.5 * HEARTBEAT_MS);
  let silence = giveUpSoon();
  try {
    const { body } = await request('events', { signal: line.signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = '', version = -1, part = await reader?.read(); part && !part.done; part = await reader?.read()) {
      clearTimeout(silence);
      silence = giveUpSoon();
      const events = (text + part.value).split('\n\n');
      text = events.pop() ?? '';
      const last = events.at(-1);
      const beat: Beat | null = last ? JSON.parse(last.replace(/^data: /, '')) : null;
      if (!beat || beat.version === version) continue;
      version = beat.version;
      refresh({ state: 'live', engine: beat.engine });
    }
  } finally {
    clearTimeout(silence);
  }
}
