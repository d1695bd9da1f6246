import { geminiWire } from '../support/gemini-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'run_shell_command', args: { command } }),
  write: ({ path, content }) => ({ name: 'write_file', args: { file_path: path, content } }),
  read: ({ path }) => ({ name: 'read_file', args: { file_path: path } }),
  delegate: ({ prompt }) => ({ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }),
  finish: ({ response }) => ({ name: 'complete_task', args: { result: { response } } }),
};

const USER_SETTINGS = '../home/.gemini/settings.json';
const TRUSTED_FOLDERS = '../home/.gemini/trustedFolders.json';

export default {
  name: 'gemini',
  package: '@google/gemini-cli',
  version: '0.72.0',
  wire: geminiWire(TOOLS),
  unattended: ['--approval-mode', 'yolo'],
  freeHand: ['--approval-mode', 'yolo'],
  runsCommands: ['.env', 'policies/x.toml', 'commands/x.toml', 'extensions/x/gemini-extension.json', 'tmp/bin/rg'].map(
    (name) => `.gemini/${name}`,
  ),
  deniesPush: true,
  inDepth: { asking: { flags: ['--approval-mode', 'auto_edit'], shows: 'Allow execution of', key: 'Enter' } },

  setUp(box, { url, key, trusted = true }) {
    Object.assign(box.env, { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key });
    const settings = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    };
    box.write(USER_SETTINGS, JSON.stringify(settings));
    box.write(TRUSTED_FOLDERS, JSON.stringify(trusted ? { [box.repo]: 'TRUST_FOLDER' } : {}));
    return [USER_SETTINGS, TRUSTED_FOLDERS];
  },
};
