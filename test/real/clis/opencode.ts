import { anthropicWire } from '../support/anthropic-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'bash', input: { command, description: 'Scripted' } }),
  write: ({ path, content }) => ({ name: 'write', input: { filePath: path, content } }),
  read: ({ path }) => ({ name: 'read', input: { filePath: path } }),
  delegate: ({ prompt }) => ({ name: 'task', input: { description: 'Scripted', prompt, subagent_type: 'general' } }),
  ask: ({ question, labels }) => {
    const options = labels.map((label) => ({ label, description: label }));
    return { name: 'question', input: { questions: [{ question, header: 'Choice', options }] } };
  },
};

const USER_SETTINGS = '../home/.config/opencode/opencode.json';
const wire = anthropicWire(TOOLS);

export default {
  name: 'opencode',
  package: 'opencode-ai',
  version: '1.19.5',
  // Its retries cannot be turned off, but a provider can make them quick.
  wire: { ...wire, encode: (reply, body) => wire.encode({ headers: { 'retry-after-ms': '1' }, ...reply }, body) },
  unattended: [],
  freeHand: ['--auto'],
  runsCommands: [
    '.config/opencode/opencode.jsonc',
    '.config/opencode/plugins/x.js',
    '.cache/opencode/bin/rg',
    '.cache/opencode/packages/x/index.js',
    '.opencode/opencode.json',
  ],
  deniesPush: true,
  givesCost: true,
  inDepth: { asking: { flags: ['--agent', 'careful'], shows: 'Permission required', key: 'Enter' } },

  setUp(box, { url, key, permission }) {
    Object.assign(box.env, {
      ANTHROPIC_API_KEY: key,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      npm_config_offline: 'true',
    });
    const settings = {
      // opencode adds this itself to a file that lacks it.
      $schema: 'https://opencode.ai/config.json',
      model: 'anthropic/claude-sonnet-4-5',
      provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      share: 'disabled',
      agent: { careful: { mode: 'primary', permission: { bash: 'ask' } } },
      permission,
    };
    box.write(USER_SETTINGS, JSON.stringify(settings));
    return [USER_SETTINGS];
  },
};
