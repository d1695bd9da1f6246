import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Adapter, Observed, Turn } from '../adapter.ts';
import { takeOption, withoutFlags } from '../flags.ts';
import { matching } from '../json-lines.ts';
import { LEAD_IN, promptFile, withPlaceholders } from '../prompts.ts';
import { asksPermission, dialog, ENDED, HAS_QUESTION, STILL_MS, WORKING, whileStarting } from '../turn-states.ts';
import { advice } from './advice.ts';
import { failureInResult, failureOf, readFailure } from './failure.ts';
import { readScreen } from './screen.ts';
import { buildSettings } from './settings.ts';
import { stateFolders } from './state.ts';
import { readUsage } from './usage.ts';

// The person's own hook may answer a permission request at once.
const DIALOG_MS = 1000;
// The transcript is written a little after the hook has run.
const TRANSCRIPT_MS = 2000;
// By default Claude Code retries for minutes, even a refused login, and no hook says so. klique does the long waits.
const RETRIES = '4';

const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.uuid(),
  transcript_path: z.string().optional(),
  prompt_id: z.string().optional(),
  prompt: z.string().optional(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: z.string(), file_path: z.string() }).partial().catch({}),
  background_tasks: z.array(z.unknown()).optional(),
  error: z.string().optional(),
});
type HookEvent = z.infer<typeof eventSchema>;
const endingTaskSchema = z.object({ type: z.enum(['subagent', 'workflow']) });
const resultSchema = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  result: z.string().optional(),
  api_error_status: z.number().nullish().catch(null),
});

export const claude: Adapter = {
  name: 'claude',
  programs: ['claude'],
  hasHooks: true,
  // A paste that starts with ! would run in a shell, and one of several lines is marked as not the person's own words.
  leadIn: (text) => (/^\s*!|\n/.test(text) ? LEAD_IN : ''),

  launch(request) {
    const prompt = promptFile(request);
    const filled = withPlaceholders(request.argv, prompt);
    const { value: ownSettings, rest } = takeOption(filled ?? request.argv, '--settings');
    const settings = join(request.folder, 'claude-settings.json');
    // The profile's settings may hold a key.
    writeFileSync(settings, JSON.stringify(buildSettings(request, ownSettings), null, 2), { mode: 0o600 });
    const argv = [
      ...(request.readOnly ? withDontAskMode(rest) : rest),
      ...(request.headless ? ['--print', '--output-format', 'stream-json', '--verbose'] : []),
      ...['--settings', settings],
      ...(request.resume ? ['--resume', request.resume] : ['--session-id', randomUUID()]),
    ];
    const retries = { CLAUDE_CODE_MAX_RETRIES: request.env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES };
    // On standard input a prompt of any size arrives whole, and the keyboard still works.
    return { argv, env: request.isAdHoc ? undefined : retries, stdin: filled ? null : prompt };
  },

  observe(seen) {
    const events = [...matching(eventSchema, seen.events)];
    const prompts = events.filter((event) => event.hook_event_name === 'UserPromptSubmit');
    return {
      state: seen.output ? headlessStateOf(events, seen.output, seen.reported) : stateOf(events, seen),
      session: prompts.at(-1)?.session_id ?? null,
      // The first prompt is the brief, and Claude Code sends itself notices in tags.
      typed: prompts
        .slice(seen.prompted ? 1 : 0)
        .flatMap(({ prompt }) => (prompt && !/^<[\w-]*notification>/.test(prompt) ? [prompt] : [])),
    };
  },

  usage: readUsage,
  advice,
  sandbox: stateFolders,
};

/** In dontAsk mode, whatever no rule allows is denied with no dialog. */
function withDontAskMode(argv: readonly string[]): string[] {
  const { rest } = takeOption(withoutAnyCommand(argv), '--permission-mode');
  return [...withoutFlags(rest, '--dangerously-skip-permissions'), '--permission-mode', 'dontAsk'];
}

/** One profile often serves every role, so a reviewer loses its rule that allows any command. Narrower rules stay. */
function withoutAnyCommand(argv: readonly string[]): string[] {
  let isRule = false;
  return argv.map((arg) => {
    if (arg.startsWith('-')) isRule = /^--allowed(Tools|-tools)(=|$)/.test(arg);
    // The option needs a value, so the rule is replaced by one that grants nothing new.
    return isRule ? arg.replace(/(?<=^|[=, ])Bash(\(:?\*\))?(?=$|[, ])/g, 'Bash(pwd)') : arg;
  });
}

/** In headless mode the StopFailure hook does not fire, and there are no dialogs. */
function headlessStateOf(events: readonly HookEvent[], output: readonly unknown[], reported: boolean): Turn['state'] {
  const result = resultSchema.safeParse(output.at(-1)).data;
  if (result?.is_error) return failureInResult(output, result.api_error_status, result.result);
  return result && !awaitsBackground(events.at(-1), reported) ? ENDED : WORKING;
}

function stateOf(events: readonly HookEvent[], seen: Observed): Turn['state'] {
  const { screen, stillMs, sinceEventMs } = seen;
  const last = events.findLast((event) => event.hook_event_name !== 'SessionStart');
  if (!last) return beforeFirstPrompt(events.length > 0, seen);
  const { hasInput, isBusy, isAsking, wasInterrupted } = readScreen(screen);

  if (last.hook_event_name === 'Stop') {
    // The agent is still busy while the person's own Stop hook runs, or once that has sent it back to work.
    return isBusy || awaitsBackground(last, seen.reported) ? WORKING : ENDED;
  }
  if (last.hook_event_name === 'StopFailure') {
    if (last.error !== 'rate_limit' && last.error !== 'unknown') return failureOf(last.error);
    // Only the transcript says when a limit ends, and which HTTP status an unknown error had.
    const failure = readFailure(last.transcript_path, last.prompt_id);
    return failure ?? (screen && sinceEventMs < TRANSCRIPT_MS ? WORKING : failureOf(last.error));
  }

  // Another tool may finish while the dialog waits, and the screen behind a dialog may blink.
  const asked = events.findLast((event) => event.hook_event_name !== 'PostToolUse');
  if (asked?.hook_event_name === 'PermissionRequest' && isAsking) {
    return asked === last && sinceEventMs < DIALOG_MS ? WORKING : permissionDialog(asked);
  }
  if (isBusy || stillMs < STILL_MS) return WORKING;
  // No hook fires when the person presses Esc or refuses a permission.
  if (last.hook_event_name !== 'PermissionRequest') return wasInterrupted ? ENDED : WORKING;
  return hasInput ? ENDED : permissionDialog(last);
}

/** Background work wakes the agent when it ends. After a report, a background shell is a server that was left running. */
function awaitsBackground(event: HookEvent | undefined, reported: boolean): boolean {
  return (event?.background_tasks ?? []).some((task) => !reported || endingTaskSchema.safeParse(task).success);
}

function beforeFirstPrompt(hasStarted: boolean, seen: Observed): Turn['state'] {
  const { isBusy, startUpDialog } = readScreen(seen.screen);
  // A report with no events means that Claude Code's hooks are switched off.
  if (seen.reported) return seen.stillMs >= STILL_MS && !isBusy ? ENDED : WORKING;
  if (hasStarted && !seen.prompted) return ENDED;
  return !hasStarted && startUpDialog ? dialog(startUpDialog) : whileStarting(seen);
}

function permissionDialog({ tool_name: tool, tool_input: input }: HookEvent): Turn['state'] {
  return tool === 'AskUserQuestion' ? HAS_QUESTION : asksPermission(`to use ${tool}`, input.command ?? input.file_path);
}
