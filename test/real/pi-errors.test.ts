import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import pi from './clis/pi.ts';
import { expectWait, inHours, meetOutage, refusal } from './support/outages.ts';

const MODELS = '../home/.pi/agent/models.json';
const planLimit = (reset) => ({ type: 'usage_limit_reached', message: 'No more', plan_type: 'plus', resets_at: reset });

/** pi with its model behind another of its APIs, at a server that `answer` sets up. */
function piOn(api, answer) {
  const claims = Buffer.from(JSON.stringify({ 'https://api.openai.com/auth': { chatgpt_account_id: 'dummy' } }));
  return {
    ...pi,
    async setUp(box, person) {
      const server = createServer();
      answer(server);
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => server.close().closeAllConnections());
      const url = `http://127.0.0.1:${server.address().port}`;
      const files = pi.setUp(box, { ...person, url, key: `dummy.${claims.toString('base64')}.dummy` });
      box.write(MODELS, box.read(MODELS).replace('anthropic-messages', api));
      return files;
    },
  };
}

function refusing({ answer: { status, type, headers, body } }) {
  return (server) =>
    server.on('request', (_, response) => response.writeHead(status, { 'content-type': type, ...headers }).end(body));
}

/** Takes a WebSocket, and answers its first message with this one. */
function overWebSocket(message) {
  const text = Buffer.from(JSON.stringify(message).padEnd(126));
  return (server) =>
    server.on('upgrade', ({ headers }, socket) => {
      const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
      const accept = `Sec-WebSocket-Accept: ${createHash('sha1').update(key).digest('base64')}`;
      socket.write(
        `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n${accept}\r\n\r\n`,
      );
      socket.on('error', () => {});
      socket.once('data', () => socket.write(Buffer.from([0x81, 126, text.length >> 8, text.length & 255, ...text])));
    });
}

test("a ChatGPT plan's limit is waited out when it comes over a WebSocket", async () => {
  const reset = inHours(3);
  const cli = piOn(
    'openai-codex-responses',
    overWebSocket({ type: 'error', status_code: 429, error: planLimit(reset) }),
  );
  expectWait(await meetOutage(cli, null), reset);
});

test("a ChatGPT plan's limit is waited out when it comes over HTTP", async () => {
  const reset = inHours(30);
  const headers = { 'x-codex-secondary-used-percent': '100', 'x-codex-secondary-reset-at': String(reset) };
  const cli = piOn('openai-codex-responses', refusing(refusal(429, { error: planLimit(reset) }, headers)));
  expectWait(await meetOutage(cli, null), reset);
});

test("Google's quota is waited out", async () => {
  const reset = inHours(2);
  const error = { code: 429, message: 'quota', details: [{ retryDelay: '7200s' }] };
  expectWait(await meetOutage(piOn('google-generative-ai', refusing(refusal(429, { error }))), null), reset);
});

test('a limit that keeps an overflowing conversation from being shortened is waited out', async () => {
  const script = {
    implementer: async (turn) => {
      const { model } = turn;
      await turn.run('seq 1 2000');
      await turn.run('seq 1 2000');
      const reply = model.reply.bind(model);
      model.reply = (request) => {
        const tooLong = { status: 400, message: 'prompt is too long: 213462 tokens > 200000 maximum' };
        model.outage = request.hasTools ? tooLong : { status: 429, message: 'slow down' };
        return reply(request);
      };
      await turn.run('true');
    },
  };
  const outcome = await meetOutage(pi, null, [], {
    script,
    person: { settings: { compaction: { keepRecentTokens: 10 } } },
  });
  expectWait(outcome);
  expect(await outcome.box.log()).toContain('rate_limit_error');
});
