import { EVENT_PREFIX, MAX_EVENT_TEXT } from '../inbox.ts';

export type Rules = Record<string, Record<string, 'allow' | 'deny'>>;

interface PluginOrders {
  inbox: string;
  /** Gets the id of the first process that loads the plugin. */
  ownerPath: string;
  /** The first message, if it is `line`, becomes the text of the file. */
  swap: { line: string; path: string } | null;
  /** The klique command, when it is to be asked before each shell command. */
  guard: string | null;
  rules: Rules;
}

interface Permitted {
  permission?: string | Record<string, unknown>;
}

/** The fields that are passed on. Whoever reads the events parses them. */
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
    error?: { name: string; data?: { statusCode?: number; isRetryable?: boolean; responseHeaders?: Headers } };
  };
}
type Headers = Record<string, string>;

interface Client {
  session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
}

/** The module that opencode loads. */
export function pluginSource(orders: PluginOrders): string {
  const args = `fs, processes, client, ${JSON.stringify(orders)}, ${JSON.stringify(EVENT_PREFIX)}, ${MAX_EVENT_TEXT}`;
  const imports = `import * as fs from 'node:fs';\nimport * as processes from 'node:child_process';`;
  return `${imports}\nexport const Klique = async ({ client }) => (${plugin})(${args});\n`;
}

/** Runs inside opencode, from its source text, so it can use nothing but its arguments. */
function plugin(
  fs: typeof import('node:fs'),
  processes: typeof import('node:child_process'),
  client: Client,
  orders: PluginOrders,
  prefix: string,
  maxText: number,
) {
  // An opencode that the agent starts inherits this plugin, and is not the agent.
  if (!fs.existsSync(orders.ownerPath)) fs.writeFileSync(orders.ownerPath, String(process.pid));
  if (fs.readFileSync(orders.ownerPath, 'utf8') !== String(process.pid)) return {};

  let micros = 0;
  let { swap } = orders;
  const statuses = new Map<string | undefined, string>();
  const file = (type: string, fields: object = {}) => {
    micros = Math.max(micros + 1, Date.now() * 1000);
    const path = `${orders.inbox}/${prefix}${micros}-${process.pid}`;
    fs.writeFileSync(`${path}.part`, JSON.stringify({ type, atMs: Date.now(), ...fields }));
    fs.renameSync(`${path}.part`, `${path}.json`);
  };
  file('started');

  return {
    // The last rule that matches wins, and an agent's own come after the general ones.
    async config(config: Permitted & { agent?: Record<string, Permitted> }) {
      if (Object.keys(orders.rules).length === 0) return;
      for (const holder of [config, ...Object.values(config.agent ?? {})]) {
        const own = typeof holder.permission === 'string' ? { '*': holder.permission } : holder.permission;
        holder.permission = { ...own, ...orders.rules };
      }
    },

    async 'tool.execute.before'({ tool }: { tool: string }, { args }: { args: unknown }) {
      const { guard } = orders;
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
      file(data?.parentID ? 'delegated' : 'prompt', {
        session: sessionID,
        text: data?.parentID ? undefined : text?.slice(0, maxText),
      });
    },

    async event({ event: { type, properties } }: { event: BusEvent }) {
      const { sessionID: session, id, requestID, permission, patterns, status, part, error } = properties;
      if (type === 'session.status' && status) {
        if (status.type !== 'retry' && statuses.get(session) === status.type) return;
        statuses.set(session, status.type);
        file(status.type, { session, nextMs: status.next });
      } else if (type === 'session.error' && error) {
        // An error's text and its other headers may quote a key.
        const { statusCode, isRetryable, responseHeaders } = error.data ?? {};
        const retryAfter = responseHeaders?.['retry-after'];
        file('error', { session, name: error.name, statusCode, isRetryable, retryAfter });
      } else if (type === 'message.part.updated' && part?.type === 'step-finish') {
        file('step', { session, id: part.id, tokens: part.tokens, cost: part.cost });
      } else if (/^(permission|question)\.asked$/.test(type)) {
        file('asked', { session, id, name: permission, text: patterns?.join('; ').slice(0, maxText) });
      } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
        file('answered', { session, id: requestID });
      }
    },
  };
}
