import { chatWire } from '../support/chat-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'Bash', input: { command } }),
  write: ({ path, content }) => ({ name: 'Write', input: { path, content } }),
  read: ({ path }) => ({ name: 'Read', input: { path } }),
};

const SETTINGS = '../home/.kimi-code/config.toml';

export default {
  name: 'kimi',
  package: '@moonshot-ai/kimi-code',
  version: '2.1.0',
  node: '22.19.0',
  wire: chatWire(TOOLS),
  unattended: ['acp', '--yolo'],
  freeHand: ['acp', '--yolo'],
  runsCommands: ['mcp.json', 'tui.toml', 'plugins/x/plugin.json', 'bin/rg'].map((name) => `.kimi-code/${name}`),
  deniesPush: true,
  givesTokens: false,
  acp: { asking: ['acp'] },
  inDepth: {},

  setUp(box, { url, key }) {
    Object.assign(box.env, {
      KIMI_MODEL_PROVIDER_TYPE: 'openai',
      KIMI_MODEL_BASE_URL: `${url}/v1`,
      KIMI_MODEL_API_KEY: key,
      KIMI_MODEL_NAME: 'scripted',
      KIMI_DISABLE_TELEMETRY: '1',
      KIMI_CODE_NO_AUTO_UPDATE: '1',
    });
    box.write(SETTINGS, '[loop_control]\nmax_attempts_per_step = 1\n');
    return [SETTINGS];
  },
};
