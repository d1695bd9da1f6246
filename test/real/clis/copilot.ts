import { existsSync, readFileSync } from 'node:fs';
import { chatWire } from '../support/chat-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  // Its `create` overwrites no file.
  write: ({ path, content }) =>
    existsSync(path)
      ? { name: 'edit', input: { path, old_str: readFileSync(path, 'utf8'), new_str: content } }
      : { name: 'create', input: { path, file_text: content } },
  read: ({ path }) => ({ name: 'view', input: { path } }),
};

const SETTINGS = '../home/.copilot/settings.json';

export default {
  name: 'copilot',
  package: '@github/copilot',
  version: '1.0.102',
  wire: chatWire(TOOLS),
  unattended: ['--acp', '--yolo'],
  freeHand: ['--acp', '--yolo'],
  runsCommands: ['mcp-config.json', 'lsp-config.json', 'hooks/x.json', 'permissions-config.json'].map(
    (name) => `.copilot/${name}`,
  ),
  deniesPush: true,
  acp: { asking: ['--acp', '--allow-tool=write'] },
  inDepth: {},

  setUp(box, { url, key }) {
    Object.assign(box.env, {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: 'scripted',
    });
    box.write(SETTINGS, JSON.stringify({ autoUpdate: false }));
    return [SETTINGS];
  },
};
