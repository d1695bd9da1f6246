import { createHash } from 'node:crypto';
import type { Environment } from '../system/environment/environment.ts';

/** The variables by which the agent CLIs choose an account, or the folder that holds its login. */
const CHOOSES_ACCOUNT =
  /^(?:(?:CODEX_|COPILOT_|GEMINI_CLI_|KIMI_CODE_|QWEN_|XDG_CONFIG_|XDG_DATA_)?HOME|AWS_PROFILE|GOOGLE_CLOUD_PROJECT|PI_CODING_AGENT_DIR)$|^(?:ANTHROPIC|CLAUDE|CODEX|COPILOT|GEMINI|GOOGLE|KIMI|OPENAI|OPENCODE|OPENROUTER)_(?:\w+_)?(?:API_KEY|AUTH_TOKEN|GITHUB_TOKEN|OAUTH_TOKEN|BASE_URL|CONFIG|CONFIG_DIR|USE_\w+)$/;

/** Tells whether two environments have the same accounts. It is too short to give a key away. */
export function loginOf(env: Environment): string {
  const chosen = Object.entries(env).filter(([name]) => CHOOSES_ACCOUNT.test(name));
  return createHash('sha256').update(JSON.stringify(chosen.sort())).digest('hex').slice(0, 8);
}
