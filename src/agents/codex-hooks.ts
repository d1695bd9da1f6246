import { refuseOutward } from './command-guard.ts';

// Part of this runs on every hook, so it loads nothing heavy.

/** `guard` denies pushing and merging, `approve` allows what Codex would ask about, and `watch` does neither. */
export const POLICY_VARIABLE = 'KLIQUE_CODEX_HOOK';

// Codex has the person review a hook again whenever its text changes, so what varies is in the environment.
const COMMAND = '"$KLIQUE_BIN" hook codex';
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
  'Interrupt',
];

/** An event that the profile's own flags give a hook keeps that one, since Codex takes only one from its flags. */
export function hookFlags(own: readonly string[]): string[] {
  return EVENTS.filter((event) => !own.some((arg) => arg.includes(`hooks.${event}=`))).flatMap((event) => [
    '-c',
    `hooks.${event}=[{hooks=[{type="command",command='${COMMAND}'}]}]`,
  ]);
}

/** What `klique hook codex` prints for Codex to act on. */
export function answerCodex(payload: string, policy = process.env[POLICY_VARIABLE]): string {
  const event: unknown = JSON.parse(payload);
  const hookEventName = fieldOf(event, 'hook_event_name');
  const answer = (fields: object) => JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
  if (policy === 'approve' && hookEventName === 'PermissionRequest') return answer({ decision: { behavior: 'allow' } });
  if (policy !== 'guard' || hookEventName !== 'PreToolUse' || fieldOf(event, 'tool_name') !== 'Bash') return '';
  const reason = refuseOutward(String(fieldOf(fieldOf(event, 'tool_input'), 'command')));
  return reason ? answer({ permissionDecision: 'deny', permissionDecisionReason: reason }) : '';
}

function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}
