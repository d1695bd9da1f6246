// A small ACP agent that plays a script. It is written without the SDK, so the two sides share no fault.
const { execSync } = require('node:child_process');
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const { BOX, KLIQUE_BIN, KLIQUE_ROLE: role = 'chat', KLIQUE_TASK: task } = process.env;
const OPTIONS = [
  { optionId: 'a', kind: 'allow_once', name: 'Just this once' },
  { optionId: 'b', kind: 'allow_always', name: 'Whenever you like' },
  { optionId: 'c', kind: 'reject_once', name: 'Not that' },
];

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const record = (entry) => appendFileSync(`${BOX}/acp.log`, `${JSON.stringify({ role, ...entry })}\n`);
const recorded = () =>
  readFileSync(`${BOX}/acp.log`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const awaited = new Map();
let ids = 0;
let cancel = () => {};

function request(method, params) {
  send({ id: ++ids, method, params });
  return new Promise((resolve) => awaited.set(ids, resolve));
}

/** What a script can do. Whatever follows a cancelled request is never run. */
function turnOf(sessionId) {
  const turn = {
    update: (update) => send({ method: 'session/update', params: { sessionId, update } }),
    say: (text) => turn.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    request: (method, params) => request(method, { sessionId, ...params }),
    hang: () => new Promise(() => {}),
    async await(mark) {
      while (!existsSync(`${BOX}/marks/${mark}`)) await new Promise((resolve) => setTimeout(resolve, 20));
    },
    async ask(call, options = OPTIONS) {
      const toolCall = { toolCallId: `call-${++ids}`, ...call };
      const { outcome } = (await turn.request('session/request_permission', { toolCall, options })).result;
      record({ asked: call.rawInput?.command ?? call.title, got: outcome.optionId ?? outcome.outcome });
      return outcome.optionId ?? turn.hang();
    },
    async run(command) {
      if ((await turn.ask({ kind: 'execute', title: 'Shell', rawInput: { command } })) !== 'c') execSync(command);
    },
    work: () => writeFileSync(`task-${task}.txt`, `${Math.random()}\n`),
    report: (words) => turn.run(`${KLIQUE_BIN} report ${words}`),
  };
  return turn;
}

async function usual(turn) {
  if (role === 'implementer') turn.work();
  if (role !== 'chat') await turn.report(role === 'implementer' ? 'complete' : 'approved');
}

/** A key of the script is "ROLE", "ROLE N" for the role's Nth prompt, or a method. A function that throws gives an error. */
module.exports = (script) => {
  const methods = {
    initialize: () => ({
      protocolVersion: 1,
      agentInfo: { name: 'Scripted', version: '1' },
      agentCapabilities: { loadSession: true },
    }),
    'session/new': () => ({ sessionId: `s${process.pid}` }),
    'session/load'(turn) {
      turn.say('This was said long ago.\n');
      turn.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.125, currency: 'USD' } });
      return {};
    },
    'session/cancel': () => cancel({ stopReason: 'cancelled' }),
    'session/prompt'(turn) {
      const number = recorded().filter((entry) => entry.role === role && entry.method === 'session/prompt').length;
      const play = script[`${role} ${number}`] ?? script[role] ?? usual;
      return new Promise((resolve, reject) => {
        cancel = resolve;
        Promise.resolve()
          .then(() => play(turn))
          .then((end) => {
            turn.say(`End of ${role} ${number}.`);
            resolve({ stopReason: 'end_turn', ...end });
          }, reject);
      });
    },
    ...script,
  };
  createInterface({ input: process.stdin })
    .on('close', () => process.exit())
    .on('line', async (line) => {
      const { id, method, params, ...reply } = JSON.parse(line);
      if (!method) return awaited.get(id)(reply);
      record({
        method,
        session: params.sessionId,
        text: params.prompt?.[0].text,
        mode: params.modeId ?? params.value,
        args: process.argv.slice(2),
      });
      try {
        const result = await methods[method](turnOf(params.sessionId));
        if (id !== undefined) send({ id, result });
      } catch (error) {
        send({ id, error: { code: error.code ?? -32603, message: error.message, data: error.data } });
      }
    });
};
