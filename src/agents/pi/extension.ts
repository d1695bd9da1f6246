import { dirname } from 'node:path';
import { LIMIT_HEADERS } from '../http-failure.ts';
import { eventWriter, MAX_EVENT_TEXT } from '../inbox.ts';
import { reviewerMayRun, whyDenied } from '../permissions/command-guard.ts';
import { REVIEWER } from '../permissions/rules.ts';
import type { PiEvent } from './events.ts';
import { READING_TOOLS, RULES_VARIABLE } from './rules.ts';

// This runs inside pi, from a bundle of its own. The types are the part of pi's extension API that it uses.

type Tokens = Extract<PiEvent, { type: 'usage' }>['usage'];

interface Events {
  session_start: object;
  input: { text: string; source: string };
  agent_start: object;
  before_provider_request: object;
  after_provider_response: { status: number; headers: Record<string, string> };
  provider_stream_event: { data?: { type?: string; status_code?: number; error?: unknown } };
  message_end: { message: { role: string; stopReason?: string; errorMessage?: string; usage?: Tokens } };
  session_compact: object;
  session_compact_failed: { reason: string; errorMessage?: string };
  tool_call: { toolName: string; input: { command?: unknown } };
  ui_prompt_start: { title?: string };
  ui_prompt_end: object;
  agent_settled: { aborted: boolean };
}

interface Context {
  model: object | undefined;
  modelRegistry: { hasConfiguredAuth(model: object): boolean };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { id: string; usage?: Tokens }[];
  };
}

interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
}

export default function klique(pi: Pi): void {
  const { KLIQUE_REPORT: report, KLIQUE_BIN: bin = '', [RULES_VARIABLE]: rules } = process.env;
  if (!report) return;
  const writeEvent: (event: PiEvent) => void = eventWriter(dirname(report));

  // What is used apart from any message is only in the conversation's entries: summaries, cache warming, subagents.
  let counted = new Set<string>();
  const countEntries = ({ sessionManager }: Context) => {
    for (const { id, usage } of sessionManager.getEntries()) {
      if (usage && !counted.has(id)) writeEvent({ type: 'usage', usage });
      counted.add(id);
    }
  };

  pi.on('session_start', (_, { sessionManager }) => {
    counted = new Set(sessionManager.getEntries().map(({ id }) => id));
    writeEvent({ type: 'start' });
  });
  pi.on('input', ({ text, source }, { model, modelRegistry }) => {
    const hasLogin = !!model && modelRegistry.hasConfiguredAuth(model);
    writeEvent({ type: 'prompt', text: source === 'extension' ? null : text.slice(0, MAX_EVENT_TEXT), hasLogin });
  });
  pi.on('agent_start', () => writeEvent({ type: 'work' }));
  pi.on('before_provider_request', () => writeEvent({ type: 'request' }));
  pi.on('after_provider_response', ({ status, headers }) => {
    const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => LIMIT_HEADERS.includes(name)));
    if (status >= 400) writeEvent({ type: 'refusal', atMs: Date.now(), status, headers: kept });
  });
  // A ChatGPT plan is called over a WebSocket, where its limit is a message like any other.
  pi.on('provider_stream_event', ({ data }) => {
    if (data?.type !== 'error') return;
    const body = JSON.stringify(data.error ?? data).slice(0, MAX_EVENT_TEXT);
    writeEvent({ type: 'refusal', atMs: Date.now(), status: data.status_code, body });
  });
  pi.on('message_end', ({ message: { role, stopReason, errorMessage, usage } }, { sessionManager }) => {
    if (usage) writeEvent({ type: 'usage', usage });
    if (role !== 'assistant') return;
    const session = sessionManager.getSessionFile() ? sessionManager.getSessionId() : null;
    const error = stopReason === 'error' ? (errorMessage ?? 'unknown') : null;
    writeEvent({ type: 'reply', session, error, atMs: Date.now() });
  });
  pi.on('session_compact', (_, context) => countEntries(context));
  pi.on('session_compact_failed', ({ reason, errorMessage: error }) => {
    if (reason === 'overflow' && error) writeEvent({ type: 'uncompacted', error, atMs: Date.now() });
  });
  pi.on('ui_prompt_start', ({ title }) => writeEvent({ type: 'ask', title }));
  pi.on('ui_prompt_end', () => writeEvent({ type: 'answer' }));
  pi.on('agent_settled', ({ aborted }, context) => {
    countEntries(context);
    writeEvent({ type: 'end', aborted });
  });
  pi.on('tool_call', ({ toolName, input }) => {
    const reason = whyBlocked(rules, toolName, String(input.command), bin);
    return reason ? { block: true, reason } : undefined;
  });
}

function whyBlocked(rules: string | undefined, tool: string, command: string, bin: string): string | null {
  if (rules !== 'task' && rules !== 'review') return null;
  const reason = tool === 'bash' ? whyDenied(command) : null;
  if (reason || rules === 'task' || READING_TOOLS.includes(tool)) return reason;
  if (tool === 'bash' && reviewerMayRun(command, bin)) return null;
  return (
    `This is denied to a reviewer. Use the tools ${READING_TOOLS.join(', ')}. In bash, use only ${REVIEWER.inWords}, ` +
    'and the report command as the brief gives it: no variables, wildcards or redirection, and text in single quotes.'
  );
}
