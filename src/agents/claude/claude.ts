import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import type { Adapter, Observed, Turn } from '../adapter.ts';
import { takeOption, withoutFlags } from '../flags.ts';
import { withPlaceholders } from '../generic.ts';
import { advice } from './advice.ts';
import { failureOf, lastFailureIn, transcriptSince } from './failure.ts';
import { readScreen, startUpDialogIn } from './screen.ts';
import { settingsFor } from './settings.ts';
import { usageOf } from './usage.ts';

const STILL_MS = 2000;
// The person's own hook may answer a permission request at once.
const DIALOG_MS = 1000;
const START_UP_MS = 20_000;
// The transcript is written a little after the hook has run.
const TRANSCRIPT_MS = 2000;
// Left alone it retries for minutes, even a refused login, and no hook tells. klique does the long waits.
const RETRIES = '4';

const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.uuid(),
  transcript_path: z.string().optional(),
  prompt_id: z.string().optional(),
  prompt: z.string().optional(),
  tool_name: z.string().optional(),
  tool_input: z
    .object({ command: z.string().optional(), file_path: z.string().optional() })
    .optional()
    .catch(undefined),
  background_tasks: z.array(z.unknown()).optional(),
  error: z.string().optional(),
});
type HookEvent = z.infer<typeof eventSchema>;
const endingTaskSchema = z.object({ type: z.enum(['subagent', 'workflow']) });
const resultSchema = z.object({ type: z.literal('result'), is_error: z.boolean(), result: z.string().optional() });

export const claude: Adapter = {
  name: 'claude',
  programs: ['claude'],
  hasHooks: true,
  // A paste that starts with ! would run in a shell, and one of several lines is marked as not the person's own words.
  leadIn: (text) => (/^\s*!|\n/.test(text) ? 'My message: ' : ''),

  launch(request) {
    const prompt = request.resume ? request.followUpPath : request.briefPath;
    const filled = withPlaceholders(request.argv, prompt);
    const { value: ownSettings, rest } = takeOption(filled ?? request.argv, '--settings');
    const settings = join(request.folder, 'claude-settings.json');
    // The profile's settings may hold a key.
    writeFileSync(settings, JSON.stringify(settingsFor(request, ownSettings), null, 2), { mode: 0o600 });
    const argv = [
      ...(request.readOnly ? neverAsking(rest) : rest),
      ...(request.headless ? ['--print', '--output-format', 'stream-json', '--verbose'] : []),
      ...['--settings', settings],
      ...(request.resume ? ['--resume', request.resume] : ['--session-id', randomUUID()]),
    ];
    const env = request.isAdHoc
      ? undefined
      : { CLAUDE_CODE_MAX_RETRIES: request.env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES };
    // On standard input a prompt of any size arrives whole, and the keyboard still works.
    return { argv, env, stdin: filled ? null : prompt };
  },

  observe(seen) {
    const events = seen.events.flatMap((event) => eventSchema.safeParse(event).data ?? []);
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

  usage: usageOf,
  advice,
};

/** In this mode whatever no rule allows is denied, with no dialog. */
function neverAsking(argv: readonly string[]): string[] {
  const { rest } = takeOption(withoutAnyCommand(argv), '--permission-mode');
  return [...withoutFlags(rest, '--dangerously-skip-permissions'), '--permission-mode', 'dontAsk'];
}

/** One profile often serves every role. Its leave to run any command goes, and its narrower rules stay. */
function withoutAnyCommand(argv: readonly string[]): string[] {
  let isRule = false;
  return argv.map((arg) => {
    if (arg.startsWith('-')) isRule = /^--allowed(Tools|-tools)(=|$)/.test(arg);
    // An option needs a value, so it becomes a rule that grants nothing new.
    return isRule ? arg.replace(/(?<=^|[=, ])Bash(\(:?\*\))?(?=$|[, ])/g, 'Bash(pwd)') : arg;
  });
}

/** StopFailure does not fire in this mode, and nothing can ask. */
function headlessStateOf(events: readonly HookEvent[], output: readonly unknown[], reported: boolean): Turn['state'] {
  const result = resultSchema.safeParse(output.at(-1)).data;
  if (result?.is_error) {
    const failure = lastFailureIn(output) ?? { kind: 'failed', why: 'ended with an error' };
    // With no screen to quote, the person would otherwise have to find these words in the JSON.
    return result.result ? { ...failure, why: `${failure.why}: ${clip(oneLine(result.result), 300)}` } : failure;
  }
  return { kind: result && !awaitsBackground(events.at(-1), reported) ? 'ended' : 'working' };
}

function stateOf(events: readonly HookEvent[], seen: Observed): Turn['state'] {
  const { screen, stillMs, sinceEventMs } = seen;
  const last = events.findLast((event) => event.hook_event_name !== 'SessionStart');
  if (!last) return beforeFirstPrompt(events.length > 0, seen);
  const { hasInput, isBusy, isAsking, wasInterrupted } = readScreen(screen);

  if (last.hook_event_name === 'Stop') {
    // Still busy when the person's own Stop hook runs, or has sent it back to work.
    return { kind: isBusy || awaitsBackground(last, seen.reported) ? 'working' : 'ended' };
  }
  if (last.hook_event_name === 'StopFailure') {
    if (last.error !== 'rate_limit') return failureOf(last.error);
    // Only the transcript says when the limit ends.
    const failure = lastFailureIn(transcriptSince(last.transcript_path, last.prompt_id));
    return failure ?? (screen && sinceEventMs < TRANSCRIPT_MS ? { kind: 'working' } : failureOf(last.error));
  }

  // Another tool may finish while the dialog waits, and the screen behind a dialog may blink.
  const asked = events.findLast((event) => event.hook_event_name !== 'PostToolUse');
  if (asked?.hook_event_name === 'PermissionRequest' && isAsking) {
    return asked === last && sinceEventMs < DIALOG_MS ? { kind: 'working' } : { kind: 'dialog', what: request(asked) };
  }
  if (isBusy || stillMs < STILL_MS) return { kind: 'working' };
  // No hook fires when the person presses Esc or refuses a permission.
  if (last.hook_event_name !== 'PermissionRequest') return { kind: wasInterrupted ? 'ended' : 'working' };
  return hasInput ? { kind: 'ended' } : { kind: 'dialog', what: request(last) };
}

/** Background work wakes it when that ends. But once it has reported, a shell is a server that it has left running. */
function awaitsBackground(event: HookEvent | undefined, reported: boolean): boolean {
  return (event?.background_tasks ?? []).some((task) => !reported || endingTaskSchema.safeParse(task).success);
}

function beforeFirstPrompt(hasStarted: boolean, { screen, stillMs, prompted, reported }: Observed): Turn['state'] {
  // Its hooks are switched off.
  if (reported) return { kind: stillMs >= STILL_MS && !readScreen(screen).isBusy ? 'ended' : 'working' };
  if (hasStarted && !prompted) return { kind: 'ended' };
  const what = !hasStarted && startUpDialogIn(screen);
  if (what) return { kind: 'dialog', what };
  return stillMs > START_UP_MS
    ? { kind: 'dialog', what: `has not ${prompted ? 'taken its brief' : 'started'}, and may be asking something` }
    : { kind: 'working' };
}

function request({ tool_name: tool, tool_input: input }: HookEvent): string {
  if (tool === 'AskUserQuestion') return 'has a question for you';
  const subject = input?.command ?? input?.file_path;
  return `asks for permission to use ${tool}${subject ? `: ${clip(oneLine(subject), 120)}` : ''}`;
}
