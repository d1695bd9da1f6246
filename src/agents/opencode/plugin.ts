import { LIMIT_HEADERS } from '../http-failure.ts';
import { EVENT_PREFIX, MAX_EVENT_TEXT } from '../inbox.ts';

const CONSTANTS = {
  prefix: EVENT_PREFIX,
  maxText: MAX_EVENT_TEXT,
  limitHeaders: LIMIT_HEADERS,
  /** What is kept of an API's answer. Its words may quote a key. */
  errorFields: ['error', 'type', 'code', 'resets_at', 'details', 'reason', 'retryDelay'],
};

export type Rules = Record<string, Record<string, 'allow' | 'deny'>>;

interface PluginOptions {
  inbox: string;
  /** The first process that loads the plugin writes its id to this file. */
  ownerPath: string;
  /** If the first message is `line`, it is replaced by the text of the file at `path`. */
  swap: { line: string; path: string } | null;
  /** The klique command, when it is to be asked before each shell command. */
  guard: string | null;
  rules: Rules;
}

interface Permitted {
  permission?: string | Record<string, unknown>;
}

/** The fields of opencode's events that the plugin passes on. The adapter parses them. */
interface BusEvent {
  type: string;
  properties: {
    sessionID?: string;
    id?: string;
    requestID?: string;
    permission?: string;
    patterns?: string[];
    status?: { type: string; next?: number };
    part?: { type: string; id: string; tokens?: unknown; cost?: number };
    error?: { name: string; data?: ErrorData };
  };
}

interface ErrorData {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  message?: string;
}

interface Client {
  session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
}

/** The module that opencode loads. */
export function pluginSource(options: PluginOptions): string {
  const args = `fs, processes, client, ${JSON.stringify({ ...options, ...CONSTANTS })}`;
  const imports = `import * as fs from 'node:fs';\nimport * as processes from 'node:child_process';`;
  return `${imports}\nexport const Klique = async ({ client }) => (${plugin})(${args});\n`;
}

/** Runs inside opencode, from its source text, so it can use nothing but its arguments. */
function plugin(
  fs: typeof import('node:fs'),
  processes: typeof import('node:child_process'),
  client: Client,
  { prefix, maxText, limitHeaders, errorFields, ...options }: PluginOptions & typeof CONSTANTS,
) {
  // An opencode that the agent starts inherits this plugin, and is not the agent.
  if (!fs.existsSync(options.ownerPath)) fs.writeFileSync(options.ownerPath, String(process.pid));
  if (fs.readFileSync(options.ownerPath, 'utf8') !== String(process.pid)) return {};

  let micros = 0;
  let { swap } = options;
  const statuses = new Map<string | undefined, string>();
  const writeEvent = (type: string, fields: object = {}) => {
    micros = Math.max(micros + 1, Date.now() * 1000);
    const path = `${options.inbox}/${prefix}${micros}-${process.pid}`;
    fs.writeFileSync(`${path}.part`, JSON.stringify({ type, atMs: Date.now(), ...fields }));
    fs.renameSync(`${path}.part`, `${path}.json`);
  };
  const withoutWords = (json = '') => {
    const reviver = (key: string, value: unknown) => (key === 'error' && typeof value === 'string' ? undefined : value);
    try {
      return JSON.stringify(JSON.parse(json, reviver), errorFields);
    } catch {
      // A proxy answers in HTML, and most errors of opencode's own are plain text.
      return undefined;
    }
  };
  writeEvent('started');

  return {
    // The last rule that matches wins, and an agent's own come after the general ones.
    async config(config: Permitted & { agent?: Record<string, Permitted> }) {
      if (Object.keys(options.rules).length === 0) return;
      for (const holder of [config, ...Object.values(config.agent ?? {})]) {
        const own = typeof holder.permission === 'string' ? { '*': holder.permission } : holder.permission;
        holder.permission = { ...own, ...options.rules };
      }
    },

    async 'tool.execute.before'({ tool }: { tool: string }, { args }: { args: unknown }) {
      const { guard } = options;
      if (!guard || tool !== 'bash') return;
      const answer = await new Promise<string>((resolve) => {
        const child = processes.execFile(guard, ['hook', 'guard'], (_error, stdout) => resolve(stdout));
        child.stdin?.on('error', () => {}).end(JSON.stringify({ tool_input: args }));
      });
      if (answer) throw new Error(JSON.parse(answer).reason);
    },

    async 'chat.message'(
      { sessionID }: { sessionID: string },
      { parts }: { parts: { type: string; text?: string; synthetic?: boolean }[] },
    ) {
      const part = parts.find(({ type, synthetic }) => type === 'text' && !synthetic);
      const text = part?.text;
      // `opencode run` puts an argument in quotes.
      if (part && swap && text?.trim().replace(/^"(.*)"$/, '$1') === swap.line) {
        part.text = fs.readFileSync(swap.path, 'utf8');
      }
      swap = null;
      const { data } = await client.session.get({ path: { id: sessionID } });
      writeEvent(data?.parentID ? 'delegated' : 'prompt', {
        session: sessionID,
        text: data?.parentID ? undefined : text?.slice(0, maxText),
      });
    },

    async event({ event: { type, properties } }: { event: BusEvent }) {
      const { sessionID: session, id, requestID, permission, patterns, status, part, error } = properties;
      if (type === 'session.status' && status) {
        if (status.type !== 'retry' && statuses.get(session) === status.type) return;
        statuses.set(session, status.type);
        writeEvent(status.type, { session, nextMs: status.next });
      } else if (type === 'session.error' && error) {
        const { statusCode, isRetryable, responseHeaders, responseBody, message } = error.data ?? {};
        const headers = Object.fromEntries(limitHeaders.map((name) => [name, responseHeaders?.[name]]));
        // An error in the middle of a stream has its JSON as its message.
        const body = withoutWords(responseBody ?? message);
        writeEvent('error', { session, name: error.name, statusCode, isRetryable, headers, body });
      } else if (type === 'message.part.updated' && part?.type === 'step-finish') {
        writeEvent('step', { session, id: part.id, tokens: part.tokens, cost: part.cost });
      } else if (/^(permission|question)\.asked$/.test(type)) {
        writeEvent('asked', { session, id, name: permission, text: patterns?.join('; ').slice(0, maxText) });
      } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
        writeEvent('answered', { session, id: requestID });
      }
    },
  };
}
