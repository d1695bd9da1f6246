import * as z from 'zod';
import { planGoalSchema } from '../store/drafts.ts';
import { MOVES } from '../workflow/events.ts';
import { siteRequest } from '../workflow/state/site.ts';
import { flagsSchema } from '../workflow/state.ts';
import { helloSchema } from './channel.ts';
import { cleanItemSchema, scopeSchema } from './clean.ts';

const env = z.record(z.string(), z.string());
/** With null, the run keeps the environment that it has, or waits for one. */
const optionalEnv = env.nullable();
const plan = z.string();
const text = z.string().nullable();
/** The commands that the person was shown and agreed to, as `Consent` lists them. */
const agreed = z.array(z.string()).default([]);
const nothing = z.object({});

export const findingSchema = z.object({
  subject: z.string(),
  level: z.enum(['ok', 'warning', 'problem']),
  text: z.string(),
  cure: text,
});

const instanceAction = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['resume', 'kill']) }),
  z.object({ kind: z.literal('pause'), message: text.optional() }),
  z.object({ kind: z.literal('send'), text: z.string(), is_findings: z.boolean().optional() }),
  z.object({ kind: z.enum(['push', 'pr']), message: text }),
]);
export type InstanceAction = z.infer<typeof instanceAction>;

const runRequest = z.object({
  plan,
  repo: z.string(),
  /** The folder that the command was typed in, relative to `repo`. */
  from: z.string().optional(),
  flags: flagsSchema,
  only: text,
  pr: text.optional(),
  whole: z.boolean(),
  fresh: z.boolean(),
  /** The run is to wait for its turn. `stack_on` is the plan on whose work it then starts. */
  queue: z
    .object({
      stack_on: plan.nullable(),
      /** For a preview: the same command adds that plan, so its run does not exist yet. */
      is_below_to_come: z.boolean().optional(),
    })
    .optional(),
  /** Given by the klique that sends the run to this site. */
  site: siteRequest.optional(),
  env,
});

/** Where a request's own entries begin in the history of its run. */
const receipt = z.object({ after: z.int() });

/**
 * The engine's JSON-RPC methods, one message a line. `hello` and `shutdown` may only gain optional keys: they are how one
 * version replaces another. Requests carry the client's environment for a run that has lost its own.
 */
export const METHODS = {
  hello: { params: nothing, result: helloSchema },
  /** `format` is the newest format of the state that the client's own engine could read. */
  shutdown: { params: z.object({ replacing: z.boolean(), format: z.int().default(1) }), result: nothing },
  run: { params: runRequest, result: receipt },
  preview: {
    params: runRequest,
    result: z.object({
      text: z.string(),
      tasks: z.array(
        z.object({
          id: z.string(),
          address: z.string(),
          title: z.string(),
          checks: z.array(z.string()),
          left_out: z.array(z.object({ command: z.string(), reason: z.string() })),
        }),
      ),
      plan: z.string(),
      branches: z.array(z.object({ name: z.string(), gets_pr: z.boolean() })),
      /** What would keep a real run from starting on this machine. */
      problems: z.array(z.string()),
    }),
  },
  /** `name` is an instance's title or id, or else a branch. */
  review: {
    params: z.object({ repo: z.string(), name: z.string(), base: text, text, flags: flagsSchema, env }),
    result: receipt.extend({ plan }),
  },
  /** `url` is the address that the person gave for it, and `yes` their `--yes`. */
  readIssue: {
    params: z.object({ repo: z.string(), number: z.int(), url: text, base: text, yes: z.boolean(), env }),
    result: z.object({ url: z.string(), title: z.string(), body: z.string(), author: z.string() }),
  },
  /** Gives a run the environment that it has lost. */
  restoreEnvironment: { params: z.object({ plan, env }), result: nothing },
  relocate: { params: z.object({ repo: z.string(), env }), result: nothing },
  sync: { params: z.object({ plan, env }), result: receipt },
  watch: { params: z.object({ plan, yes: z.boolean(), env }), result: receipt },
  /** `after` is null when there is nothing to fix. */
  fix: {
    params: z.object({ plan, pr: text, text, env: optionalEnv }),
    result: z.object({ after: z.int().nullable() }),
  },
  /** `after` is null for a planner's question, which is in no run's history. */
  answer: {
    params: z.object({ plan, id: z.string(), choice: z.string(), text, env: optionalEnv }),
    result: z.object({ after: z.int().nullable() }),
  },
  move: {
    params: z.object({
      plan,
      address: z.string(),
      move: z.enum(MOVES),
      text,
      expected: text.optional(),
      env: optionalEnv,
    }),
    result: receipt,
  },
  visit: { params: z.object({ plan, address: z.string(), env: optionalEnv }), result: receipt },
  addNote: { params: z.object({ plan, text: z.string() }), result: receipt },
  removeNote: { params: z.object({ plan, number: z.int() }), result: receipt },
  newInstance: {
    params: z.object({
      repo: z.string(),
      title: z.string(),
      prompt: text,
      program: text,
      profile: text,
      base: text,
      autoyes: z.boolean(),
      sandbox: z.boolean().optional(),
      /** The engine answers only once the agent has started. */
      wait: z.boolean(),
      agreed,
      env,
    }),
    result: z.object({ id: z.string(), message: z.string() }),
  },
  steerInstance: {
    params: z.object({ id: z.string(), action: instanceAction, agreed, env }),
    result: z.object({ message: z.string() }),
  },
  /** Brings back a repository's instances whose sessions are gone, as after a reboot. */
  revive: { params: z.object({ repo: z.string(), env }), result: nothing },
  /** Starts a planner. The client has made the draft's folder, and holds its lock. */
  draft: {
    params: z.object({
      id: z.string().regex(/^\w+$/),
      goal: planGoalSchema,
      program: text,
      sandbox: z.boolean().optional(),
      agreed,
      env,
    }),
    result: nothing,
  },
  stopPlanner: { params: z.object({ id: z.string() }), result: nothing },
  survey: { params: scopeSchema, result: z.object({ items: z.array(cleanItemSchema) }) },
  clean: { params: z.object({ scope: scopeSchema, item: cleanItemSchema }), result: cleanItemSchema },
  /** Lets a paused or stopped run go on as it was. */
  resume: { params: z.object({ plan, env: optionalEnv }), result: receipt },
  /** Gives the environment for ssh and its like, which stays here. With `wait_ms`, it brings the copies up to date. */
  reachSites: { params: z.object({ wait_ms: z.int().nullable(), env }), result: nothing },
  /** Passes a call on to the client of a far run's site. The result is as that gave it, so the caller has to parse it. */
  viewFarRun: {
    params: z.object({ of: plan, method: z.string(), args: z.array(z.unknown()), env }),
    result: z.object({ value: z.unknown().optional() }),
  },
  examineHost: {
    params: z.object({ host: z.string(), repo: text, env }),
    result: z.object({ findings: z.array(findingSchema) }),
  },
  /** Does nothing, and is refused like any request that steers. */
  mayISteer: { params: nothing, result: nothing },
  pause: { params: z.object({ plan }), result: receipt },
  stop: { params: z.object({ plan, env: optionalEnv }), result: receipt },
  /** Asked of a site, whose run of the plan has been replaced by one elsewhere. */
  giveUp: { params: z.object({ plan }), result: z.object({ after: z.null() }) },
};

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.infer<(typeof METHODS)[M]['params']>;
export type Reply<M extends Method> = z.infer<(typeof METHODS)[M]['result']>;

/** `changed`: the state on disk is newer. `stopping`: the engine goes because it was told to, and will not be back. */
export type Notice = 'changed' | 'stopping';
