import { answerGuard, fieldOf } from '../permissions/guard-hook.ts';

// Part of this runs on every hook, so it loads nothing heavy.

/** `guard` denies what an agent may not run, `approve` allows what Codex would ask about, and `watch` does neither. */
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

/** Codex takes one hook for an event from its flags, so a hook in the profile's own flags is left in place. */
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
  if (policy === 'approve' && hookEventName === 'PermissionRequest') {
    return JSON.stringify({ hookSpecificOutput: { hookEventName, decision: { behavior: 'allow' } } });
  }
  const isCommand = hookEventName === 'PreToolUse' && fieldOf(event, 'tool_name') === 'Bash';
  return policy === 'guard' && isCommand ? answerGuard(payload) : '';
}
