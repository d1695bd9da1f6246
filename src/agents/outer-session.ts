import type { Environment } from '../system/environment/environment.ts';

/** What the agent CLIs set for the commands that they run, such as a `klique run`. */
const SESSION_VARIABLES = [
  /^(CLAUDECODE|CLAUDE_(PID|EFFORT|JOB_DIR)|CLAUDE_CODE_(CHILD_SESSION|(HOST_)?SESSION_ID|ENTRYPOINT|EXECPATH))$/,
  /^CODEX_THREAD_ID$/,
  /^GEMINI_CLI$/,
  /^OPENCODE(_PID)?$/,
  /^PI_(CODING_AGENT|SESSION_(ID|FILE))$/,
  /^QWEN_CODE(_SESSION_ID|_PROJECT_DIR)?$/,
];

/** With those variables, an agent takes itself for part of the outer session. Claude Code then keeps no transcript. */
export function withoutOuterSession(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION_VARIABLES.some((one) => one.test(name))));
}
