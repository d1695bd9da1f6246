import { type ClientContext, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { duration } from '../../../text/words.ts';
import type { Failure } from '../../adapter.ts';
import { failed } from '../../turn-states.ts';
import type { Order } from '../messages.ts';
import { failureOf } from './failure.ts';

declare const KLIQUE_VERSION: string;

export const IS_IT_ACP = 'See that its command line starts it as an ACP agent';
/** In Qwen Code, Kimi, Gemini CLI and Claude's adapter, the mode in which they ask. */
const ASKING_MODE = 'default';

// The SDK checks what an agent sends by itself, but not its replies.
const helloSchema = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ name: z.string(), version: z.string() }).nullish().catch(null),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: z.object({ resume: z.unknown().optional() }).nullish(),
    })
    .nullish()
    .catch(null),
});
const modes = z.object({ currentModeId: z.string(), availableModes: z.array(z.object({ id: z.string() })) });
/** The newer way to offer modes. */
const modeOption = z.object({
  id: z.string(),
  category: z.literal('mode'),
  currentValue: z.string(),
  options: z.array(z.object({ value: z.string() })),
});
const openedSchema = z
  .object({
    sessionId: z.string().optional(),
    modes: modes.nullish().catch(null),
    configOptions: z.array(modeOption.nullable().catch(null)).nullish().catch(null),
  })
  .catch({});
type Opened = z.infer<typeof openedSchema>;

export interface Session {
  id: string;
  /** The agent's name and version, by its own word. */
  agent: string;
  /** Why the conversation that was to go on could not. Null if it does, or none was to. */
  lost: string | null;
  isResumed: boolean;
  /** Begins a new conversation in its place. `why` completes "The agent ...". */
  replace(why: string): Promise<Session>;
}

/** The agent cannot be got to the point where it takes a prompt. */
export class CannotStart extends Error {
  constructor(readonly failure: Failure) {
    super(failure.why);
  }
}

/** Greets the agent, and has it go on with the conversation `resume`, or else begin one. */
export async function openSession(agent: ClientContext, order: Order, resume: string | null): Promise<Session> {
  const step = <T>(name: string, problem: string, reply: Promise<T>) =>
    within(order.start_limit_ms, name, problem, reply);
  // Some agents write into the worktree unasked, but through the client if that offers to. A reviewer's then refuses.
  const clientCapabilities = { fs: { readTextFile: false, writeTextFile: order.rules === 'review' } };
  const clientInfo = { name: 'klique', version: KLIQUE_VERSION };
  const greeting = agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities, clientInfo });
  const { data: hello } = helloSchema.safeParse(
    await step('greeting', `refused ACP's greeting. ${IS_IT_ACP}`, greeting),
  );
  if (hello?.protocolVersion !== PROTOCOL_VERSION) {
    const version = hello ? `version ${hello.protocolVersion}` : 'no version';
    throw new CannotStart(failed(`speaks ${version} of ACP, and klique speaks version ${PROTOCOL_VERSION}`));
  }

  const place = { cwd: order.worktree, mcpServers: [] };
  const ready = async (id: string, opened: Opened, lost: string | null): Promise<Session> => {
    // The rules reach only what the agent asks about.
    const mustAsk = order.rules === 'review' || (order.rules === 'task' && order.allows_all);
    if (mustAsk) await step('change of mode', 'could not change its mode', selectAskingMode(agent, id, opened));
    const name = hello.agentInfo ? `${hello.agentInfo.name} ${hello.agentInfo.version}` : 'The agent';
    return { id, agent: name, lost, isResumed: resume !== null && lost === null, replace: begin };
  };
  const begin = async (lost: string | null) => {
    const opened = openedSchema.parse(
      await step('request for a conversation', 'could not begin a conversation', agent.request('session/new', place)),
    );
    if (!opened.sessionId) throw new CannotStart(failed('began a conversation and gave it no id'));
    return ready(opened.sessionId, opened, lost);
  };

  const { sessionCapabilities, loadSession } = hello.agentCapabilities ?? {};
  const method = sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : null;
  let lost = resume && 'keeps no conversations';
  if (resume && method) {
    try {
      const reply = agent.request(method, { sessionId: resume, ...place });
      return await ready(resume, openedSchema.parse(await step('request to resume', 'could not resume', reply)), null);
    } catch (error) {
      // A refused login or a limit says nothing of the conversation, which a later attempt may yet get.
      if (!(error instanceof CannotStart) || error.failure.cause) throw error;
      lost = error.message;
    }
  }
  return begin(lost);
}

async function selectAskingMode(agent: ClientContext, sessionId: string, { modes, configOptions }: Opened) {
  const option = configOptions?.find((one) => one?.options.some(({ value }) => value === ASKING_MODE));
  if ((modes?.currentModeId ?? option?.currentValue) === ASKING_MODE) return;
  if (modes?.availableModes.some(({ id }) => id === ASKING_MODE))
    await agent.request('session/set_mode', { sessionId, modeId: ASKING_MODE });
  else if (option)
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value: ASKING_MODE });
}

function within<T>(limitMs: number, name: string, problem: string, reply: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = `did not answer klique's ${name} in ${duration(limitMs)}${name === 'greeting' ? `. ${IS_IT_ACP}` : ''}`;
    const timer = setTimeout(() => reject(new CannotStart(failed(late))), limitMs);
    reply
      .then(resolve, (error) => reject(new CannotStart(failureOf(error, problem))))
      .finally(() => clearTimeout(timer));
  });
}
