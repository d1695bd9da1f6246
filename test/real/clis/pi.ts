import { anthropicWire } from '../support/anthropic-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'bash', input: { command } }),
  write: ({ path, content }) => ({ name: 'write', input: { path, content } }),
  read: ({ path }) => ({ name: 'read', input: { path } }),
};

const [MODELS, SETTINGS] = ['models', 'settings'].map((name) => `../home/.pi/agent/${name}.json`);

export default {
  name: 'pi',
  package: '@earendil-works/pi-coding-agent',
  version: '1.10.0',
  node: '22.19.0',
  wire: anthropicWire(TOOLS),
  unattended: [],
  freeHand: [],
  runsCommands: ['mcp.json', 'trust.json', 'extensions/x.ts', 'bin/rg'].map((name) => `.pi/agent/${name}`),
  deniesPush: true,
  givesCost: true,
  inDepth: {},

  setUp(box, { url, key, loggedIn = true, settings: more }) {
    Object.assign(box.env, { PI_OFFLINE: '1' }, loggedIn && { SCRIPTED_KEY: key });
    const models = [{ id: 'scripted', cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 4 } }];
    const scripted = { baseUrl: url, api: 'anthropic-messages', apiKey: '$SCRIPTED_KEY', models };
    box.write(MODELS, JSON.stringify({ providers: { scripted } }));
    const settings = {
      defaultProvider: 'scripted',
      defaultModel: 'scripted',
      retry: { enabled: false },
      lastChangelogVersion: this.version,
      ...more,
    };
    box.write(SETTINGS, JSON.stringify(settings));
    return [MODELS, SETTINGS];
  },
};
