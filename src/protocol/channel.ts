import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import * as z from 'zod';

export type Channel = JSONRPCServerAndClient<Socket>;

/** JSON-RPC in both directions over a socket, one message a line. */
export function openChannel(socket: Socket, server = new JSONRPCServer<Socket>()): Channel {
  const client = new JSONRPCClient((message) => {
    if (!socket.writable) throw new Error('The connection is closed.');
    socket.write(`${JSON.stringify(message)}\n`);
  });
  const channel = new JSONRPCServerAndClient(server, client);
  const receive = async (line: string) => channel.receiveAndSend(JSON.parse(line), socket);
  createInterface({ input: socket })
    .on('line', (line) => receive(line).catch(() => socket.destroy()))
    .on('error', () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('close', () => channel.rejectAllPendingRequests('The connection is closed.'));
  return channel;
}

/** The error code of a KliqueError is this plus its exit code. */
export const REFUSAL = 1000;

/** The error data of a KliqueError. An engine of an earlier version sends none. */
export const refusalSchema = z.object({ problem: z.string(), cure: z.string() });

export const helloSchema = z.object({ pid: z.int(), build: z.string() });
