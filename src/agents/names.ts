/** The values of a profile's `adapter`. They stand apart so that reading the config loads no adapter. */
export const ADAPTER_NAMES = [
  'claude',
  'codex',
  'opencode',
  'gemini',
  'pi',
  'copilot',
  'qwen',
  'kimi',
  'acp',
  'generic',
] as const;
