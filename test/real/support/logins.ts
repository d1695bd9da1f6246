import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { CONFIG } from '../clis/codex.ts';
import { cliBox } from './cli-box.ts';

const NO_REVIEWS = { reviews: [] };

/** By CLI: a check that what it saves of its login in the sandbox reaches the person's file. Google never changes Gemini CLI's. */
export const LOGIN_CASES = {
  /** It keeps an MCP server's secret in the same file, and in the same way, as its tokens. */
  async claude(cli) {
    const path = '../home/.claude/.credentials.json';
    const add =
      'MCP_CLIENT_SECRET=renewed claude mcp add -s project -t http --client-id x --client-secret x http://127.0.0.1:9';
    const { box } = await running(cli, `${add} && rm .mcp.json`);
    box.write(path, '{}');
    await box.expectExit(0, 'run', '--yes', '--headless');
    expect(Object.values(JSON.parse(box.read(path)).mcpOAuthClientConfig)).toEqual([{ clientSecret: 'renewed' }]);
  },

  async codex(cli) {
    const path = '../home/.codex/auth.json';
    const { box } = await cliBox(cli, { config: NO_REVIEWS });
    const spent = await serveTokens(box);
    box.write(CONFIG, box.read(CONFIG).replace(/^env_key = .*/m, 'requires_openai_auth = true'));
    box.write(path, JSON.stringify({ tokens: tokens('first', 1), last_refresh: '2020-01-01T00:00:00Z' }));
    await box.expectExit(0, 'run', '--yes', '--headless');
    expect(spent).toEqual(['first']);
    expect(JSON.parse(box.read(path)).tokens).toEqual(tokens('second', 4e9));
  },

  opencode: (cli) =>
    expectOnlyTokens(cli, '.local/share/opencode/auth.json', { type: 'wellknown', key: 'KEY', token: 'x' }),
  pi: (cli) => expectOnlyTokens(cli, '.pi/agent/auth.json', { type: 'api_key', key: '!touch ran' }),
};

function running(cli, command) {
  const implementer = async (turn) => {
    await turn.run(command);
    await turn.work();
    await turn.report('complete');
  };
  return cliBox(cli, { flags: cli.freeHand, config: NO_REVIEWS, script: { implementer } });
}

/** These CLIs write the file in place, as the command here does. `planted` is an entry that can lead to a command. */
async function expectOnlyTokens(cli, name, planted) {
  const login = (refresh) => ({ other: { type: 'oauth', access: 'a', refresh, expires: 4e12 } });
  const written = JSON.stringify({ ...login('second'), planted });
  const { box } = await running(cli, `echo '${written}' > ~/${name}`);
  box.write(`../home/${name}`, JSON.stringify(login('first')));
  await box.expectExit(0, 'run', '--yes', '--headless');
  expect(JSON.parse(box.read(`../home/${name}`))).toEqual(login('second'));
}

function tokens(refresh, exp) {
  const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
  return {
    id_token: jwt({ email: 'test@example.com' }),
    access_token: jwt({ exp }),
    refresh_token: refresh,
    account_id: 'a',
  };
}

/** Stands in for the server that renews Codex's login. Gives the list of refresh tokens that it was sent. */
async function serveTokens(box) {
  const spent = [];
  const server = createServer(async (request, response) => {
    spent.push((await json(request)).refresh_token);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(tokens('second', 4e9)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  box.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `http://${host}/token`;
  const config = JSON.parse(box.read(box.home.path('config.json')));
  config.sandbox.network?.push(host);
  box.configure(config);
  return spent;
}
