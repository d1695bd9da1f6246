import { chatWire } from '../support/chat-wire.ts';

const TOOLS = {
  run: ({ command }) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
  write: ({ path, content }) => ({ name: 'write_file', input: { file_path: path, content } }),
  read: ({ path }) => ({ name: 'read_file', input: { file_path: path } }),
};

const SETTINGS = '../home/.qwen/settings.json';

export default {
  name: 'qwen',
  package: '@qwen-code/qwen-code',
  version: '0.24.4',
  node: '22.19.0',
  wire: chatWire(TOOLS),
  unattended: ['--acp', '--yolo'],
  freeHand: ['--acp', '--yolo'],
  runsCommands: ['.env', 'commands/x.md', 'extensions/x/qwen-extension.json', 'bin/rg'].map((name) => `.qwen/${name}`),
  deniesPush: true,
  acp: { asking: ['--acp', '--approval-mode', 'auto-edit'] },
  inDepth: {},

  setUp(box, { url, key }) {
    Object.assign(box.env, { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key, OPENAI_MODEL: 'scripted' });
    const settings = {
      $version: 4,
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'openai' } },
      model: { generationConfig: { maxRetries: 0, retryInitialDelayMs: 1, retryMaxDelayMs: 1 } },
      // These would ask the model things on the side, with tools.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ui: { enableFollowupSuggestions: false },
    };
    box.write(SETTINGS, JSON.stringify(settings));
    return [SETTINGS];
  },
};
