import { AsyncLocalStorage } from 'node:async_hooks';
import type { Duplex } from 'node:stream';
import { createJSONRPCNotification } from 'json-rpc-2.0';

/** The socket of the client whose request is being carried out. */
export const requester = new AsyncLocalStorage<Duplex>();

export function tellRequester(text: string): void {
  const socket = requester.getStore();
  if (socket?.writable) socket.write(`${JSON.stringify(createJSONRPCNotification('waiting', { text }))}\n`);
}
