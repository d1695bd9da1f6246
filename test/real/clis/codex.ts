import { shellQuote } from '../../../src/text/shell-quote.ts';
import { responsesWire } from '../support/responses-wire.ts';

const shell = (cmd, more) => ({ name: 'exec_command', input: { cmd, ...more } });
const TOOLS = {
  run: ({ command, escalated }) =>
    shell(command, escalated && { sandbox_permissions: 'require_escalated', justification: 'The script says so.' }),
  read: ({ path }) => shell(`cat ${shellQuote(path)}`),
  // Codex takes this command for its own patch tool.
  write: ({ path, content }) => {
    const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
    return shell(`apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nPATCH`);
  },
};

/** What Codex saves when the person trusts klique's hooks. A change here means that everyone is asked again. */
const HOOK_HASHES = {
  pre_tool_use: '5795ade1aca44ce627fd6117d5e5fe47fb0055e815f57ea91784db12fbe87d20',
  permission_request: '9064823cd1be4b379278a1ccc264e051925af1354902c95c8c379b137ad70208',
  post_tool_use: 'd6521bfd49f37e1d0df632e0875425c1b688f088ec8418d42ab2a50c561c5f2f',
  session_start: '4373920cdc494839a78135a767c93cc586dd45ce162fc6021046f7d2ef6ece7c',
  user_prompt_submit: '5793b0d9cd82f8b9f1781b61e57e959f6588ac613b70f80fdca909d7de9fb273',
  stop: '513c3a668be32789ef4f10147bc9b8cf0287640c5e8966a9e32f0dd729c539bf',
  interrupt: '9c3e81948c3f9da5c13e600a56c33977bab67b8ca5a6a9033100d253ff643e01',
};

export const CONFIG = '../home/.codex/config.toml';
export const ASKING = ['--sandbox', 'workspace-write', '--ask-for-approval', 'on-request'];

export default {
  name: 'codex',
  package: '@openai/codex',
  version: '0.177.3',
  wire: responsesWire(TOOLS),
  unattended: ['--sandbox', 'workspace-write', '--ask-for-approval', 'never'],
  freeHand: ['--dangerously-bypass-approvals-and-sandbox'],
  runsCommands: ['hooks.json', 'x.config.toml', '.env', 'rules/default.rules', 'plugins/x/.mcp.json'].map(
    (name) => `.codex/${name}`,
  ),
  deniesPush: true,
  inDepth: { asking: { flags: ASKING, action: { escalated: true }, shows: 'Would you like to run', key: 'Enter' } },

  setUp(box, { url, key, trusted = true, reviewedHooks = true, settings = '' }) {
    box.env.SCRIPTED_KEY = key;
    const hooks = Object.entries(reviewedHooks ? HOOK_HASHES : {}).map(
      ([event, hash]) => `[hooks.state."/<session-flags>/config.toml:${event}:0:0"]\ntrusted_hash = "sha256:${hash}"`,
    );
    const tables = [
      'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false',
      settings,
      '[analytics]\nenabled = false\n[feedback]\nenabled = false\n[tui]\nscreen_reader_detection_done = true\nshow_tooltips = false',
      `[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"`,
      'wire_api = "responses"\nrequest_max_retries = 0\nstream_max_retries = 0',
      // The whole test is in /tmp, where the sandbox would let anything be written.
      '[sandbox_workspace_write]\nexclude_slash_tmp = true',
      trusted ? `[projects.${JSON.stringify(box.repo)}]\ntrust_level = "trusted"` : '',
      ...hooks,
    ];
    box.write(CONFIG, `${tables.join('\n')}\n`);
    return [CONFIG];
  },
};
