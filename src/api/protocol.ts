import * as z from 'zod';
import { MOVES } from '../workflow/events.ts';
import { flagsSchema } from '../workflow/state.ts';

const env = z.record(z.string(), z.string());
const plan = z.string();
const text = z.string().nullable();

/** Where a request's own entries begin in the history of its run. */
const receipt = z.object({ after: z.int() });

/**
 * The engine's JSON-RPC methods, one message a line. `hello` and `shutdown` may never change: they are how one
 * version replaces another. Requests carry the client's environment for a run that has lost its own.
 */
export const METHODS = {
  hello: { params: z.object({}), result: z.object({ pid: z.int(), build: z.string() }) },
  shutdown: { params: z.object({ replacing: z.boolean() }), result: z.object({}) },
  run: {
    params: z.object({ plan, repo: z.string(), flags: flagsSchema, only: text, fresh: z.boolean(), env }),
    result: receipt,
  },
  answer: { params: z.object({ plan, id: z.string(), choice: z.string(), text, env }), result: receipt },
  move: { params: z.object({ plan, address: z.string(), move: z.enum(MOVES), text, env }), result: receipt },
  pause: { params: z.object({ plan }), result: receipt },
  stop: { params: z.object({ plan, env }), result: receipt },
};

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.infer<(typeof METHODS)[M]['params']>;
export type Reply<M extends Method> = z.infer<(typeof METHODS)[M]['result']>;

/** `changed`: the state on disk is newer. `stopping`: the engine goes because it was told to, and will not be back. */
export type Notice = 'changed' | 'stopping';

/** The error code of a KliqueError is this plus its exit code. */
export const REFUSAL = 1000;
