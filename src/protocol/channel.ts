import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import {
  createJSONRPCErrorResponse,
  JSONRPCClient,
  JSONRPCErrorException,
  JSONRPCServer,
  JSONRPCServerAndClient,
} from 'json-rpc-2.0';
import * as z from 'zod';
import { KliqueError, messageOf, toFailure } from '../errors.ts';

export type Channel = JSONRPCServerAndClient<Duplex>;

/** JSON-RPC in both directions over a socket, one message a line. */
export function openChannel(socket: Duplex, server = new JSONRPCServer<Duplex>()): Channel {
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
const REFUSAL = 1000;

/** The error data of a KliqueError. An engine of an earlier version sends none. */
const refusalSchema = z.object({ problem: z.string(), cure: z.string() });

export const helloSchema = z.object({ pid: z.int(), build: z.string() });

/** The engine's notice to a client whose request takes long. */
export const waitingSchema = z.object({ text: z.string() });

/** A server that sends a KliqueError whole. `onFault` hears of every failure. */
export function newServer(onFault: (message: string, error: unknown) => void): JSONRPCServer<Duplex> {
  const server = new JSONRPCServer<Duplex>({ errorListener: onFault });
  server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
    error instanceof KliqueError
      ? createJSONRPCErrorResponse(id, REFUSAL + error.exitCode, error.message, toFailure(error))
      : createJSONRPCErrorResponse(id, 0, messageOf(error));
  return server;
}

/** The KliqueError that the other side sent, or null when a request has failed in another way. */
export function refusalIn(error: unknown): KliqueError | null {
  const { code = 0, data = null } = error instanceof JSONRPCErrorException ? error : {};
  const { problem, cure } = refusalSchema.safeParse(data).data ?? { problem: messageOf(error), cure: '' };
  const exitCode = code - REFUSAL;
  return exitCode === 1 || exitCode === 2 ? new KliqueError(problem, cure, exitCode) : null;
}
