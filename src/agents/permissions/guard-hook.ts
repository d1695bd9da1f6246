import { whyDenied } from './command-guard.ts';

// This runs before each of an agent's commands, so it loads nothing heavy.

/** What `klique hook guard` prints: a denial in the form that the hook's CLI takes, or nothing. */
export function answerGuard(payload: string): string {
  const event: unknown = JSON.parse(payload);
  const reason = whyDenied(String(fieldOf(fieldOf(event, 'tool_input'), 'command')));
  if (!reason) return '';
  const hookEventName = fieldOf(event, 'hook_event_name');
  // Claude Code and Codex share one form. The other is Gemini CLI's, which klique's opencode plugin takes too.
  return JSON.stringify(
    hookEventName === 'PreToolUse'
      ? { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason } }
      : { decision: 'deny', reason },
  );
}

export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}
