import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { exitCodeIn } from '../../system/runner/launcher.ts';
import type { Adapter, Observed, Turn } from '../adapter.ts';
import { generic } from '../generic.ts';
import { matching } from '../json-lines.ts';
import { LEAD_IN } from '../prompts.ts';
import { asksPermission, dialog, ENDED, failed, HAS_QUESTION, START_UP_MS, STILL_MS, WORKING } from '../turn-states.ts';
import { failureOf, failureOfExit, hasRetriedEnough, readLastErrors } from './failure.ts';
import { launchGemini, POLICY_FILE, PROMPT_FILE } from './launch.ts';
import { readScreen } from './screen.ts';
import { readTrust } from './settings.ts';
import { stateFolders } from './state.ts';
import { readUsage, sessionId } from './usage.ts';

const READY_MS = 1000;
const TELEMETRY_MS = 8000;
const NO_REPLY = '[no response text]';
const NO_LOGIN_EXIT = 41;

const text = z.string().optional();
const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: sessionId,
  timestamp: z.iso.datetime().transform(Date.parse),
  prompt: text,
  prompt_response: text,
  stop_hook_active: z.boolean().optional(),
  details: z.object({ type: text, command: text, filePath: text, title: text }).optional().catch(undefined),
});
type HookEvent = z.infer<typeof eventSchema>;

const resultSchema = z.object({
  type: z.literal('result'),
  status: text,
  error: z.object({ type: z.string() }).optional(),
});

export const gemini: Adapter = {
  name: 'gemini',
  programs: ['gemini'],
  hasHooks: true,
  // A ! at the start turns on Gemini CLI's shell mode.
  leadIn: (message) => (message.startsWith('!') ? LEAD_IN : ''),
  // After a last word with an @, Enter would pick a file from its list.
  leadOut: ' ',
  holdsText: (screen) => readScreen(screen).holdsText,
  launch: launchGemini,
  usage: readUsage,
  sandbox: stateFolders,

  observe(seen) {
    if (!existsSync(join(seen.folder, PROMPT_FILE))) return observeWithoutHooks(seen);
    const events = [...matching(eventSchema, seen.events)];
    const turns = events.filter(({ hook_event_name: name }) => name === 'BeforeAgent' || name === 'AfterAgent');
    // When the person's own hook sends the agent back to work, the hook's reason arrives as a prompt too.
    const prompts = turns.filter((event, at) => is('BeforeAgent')(event) && !turns[at + 1]?.stop_hook_active);
    return {
      state: seen.output ? headlessState(events, seen.output, seen.folder) : stateOf(events, seen),
      // Gemini CLI drops a prompt that got no reply, so until there is one, a resumed conversation has no brief.
      session: events.findLast(hadReply)?.session_id ?? null,
      isStarting: prompts.length === 0,
      typed: prompts.slice(seen.prompted ? 1 : 0).flatMap(({ prompt }) => withoutInlinedFiles(prompt ?? '') || []),
    };
  },

  advice: {
    testedVersion: '0.72.0',
    otherBypasses: [['--yolo'], ['-y']],
    unattended: [
      {
        flags: ['--approval-mode', 'auto_edit'],
        allows: 'edits in the worktree, and the commands that your policies in ~/.gemini/policies allow',
        isBypass: false,
        mayAsk: true,
      },
      { flags: ['--approval-mode', 'yolo'], allows: 'every edit and command that no policy denies', isBypass: true },
    ],
    trustProblem(checkout, env, argv) {
      const isTrusted = argv.includes('--skip-trust') || readTrust(checkout, env);
      return isTrusted ? null : `Run gemini once in ${checkout} and trust the folder.`;
    },
  },
};

function is(name: string) {
  return (event: HookEvent) => event.hook_event_name === name;
}

function hadReply(event: HookEvent): boolean {
  return is('AfterTool')(event) || is('Notification')(event) || (event.prompt_response ?? NO_REPLY) !== NO_REPLY;
}

/** Gemini CLI appends to a prompt each file that it names with an @. */
function withoutInlinedFiles(prompt: string): string {
  return prompt.split('\n--- Content from referenced files ---')[0] ?? '';
}

function observeWithoutHooks(seen: Observed): Turn {
  const turn = generic.observe(seen);
  const { knownDialog, hasEmptyInput, isBusy } = readScreen(seen.screen);
  if (knownDialog) return { ...turn, state: dialog(knownDialog) };
  return hasEmptyInput && !isBusy && seen.stillMs >= 1.5 * STILL_MS ? { ...turn, state: ENDED } : turn;
}

function stateOf(events: readonly HookEvent[], seen: Observed): Turn['state'] {
  const prompt = events.findLast(is('BeforeAgent'));
  if (!prompt) return beforeFirstPrompt(events.length > 0, seen);
  const { isAsking, knownDialog, isBusy, showsError, wasCancelled, foundLoop } = readScreen(seen.screen);
  // Another tool may finish while a dialog waits.
  const last = events.findLast((event) => !is('AfterTool')(event) && !is('SessionStart')(event)) ?? prompt;
  const isStill = seen.stillMs >= STILL_MS;
  const errors = readErrorsAfter(events, seen.folder);
  const error = errors.at(-1);

  // At a usage limit Gemini CLI asks whether to keep trying.
  const hasGivenUp = isAsking ? isStill : !isBusy && showsError;
  if (error && (hasGivenUp || (isBusy && hasRetriedEnough(errors)))) return failureOf(error);
  // It has halted the turn, and asks only about a setting. A task's agent is reminded, as it is headless.
  if (foundLoop && isStill && existsSync(join(seen.folder, POLICY_FILE))) return ENDED;
  if (isAsking && is('Notification')(last)) return permissionDialog(last);
  if (isAsking || (!isBusy && showsError)) {
    if (seen.stillMs < (knownDialog ? STILL_MS : TELEMETRY_MS)) return WORKING;
    return isAsking ? dialog(knownDialog ?? 'asks something') : failed('stopped on an error');
  }
  // The person's own hook may keep the agent busy. No hook fires on Esc, or when a permission is refused.
  const hasEnded = is('AfterAgent')(last) ? isStill || last.prompt_response !== NO_REPLY : isStill && wasCancelled;
  return !isBusy && hasEnded ? ENDED : WORKING;
}

function beforeFirstPrompt(hasStarted: boolean, { screen, stillMs, prompted }: Observed): Turn['state'] {
  const { isAsking, knownDialog, hasEmptyInput, isBusy } = readScreen(screen);
  if (knownDialog) return dialog(knownDialog);
  if (isAsking && stillMs >= STILL_MS) return dialog('asks something before it starts');
  if (hasStarted && hasEmptyInput && !isBusy && stillMs >= READY_MS) {
    if (!prompted) return ENDED;
    if (stillMs <= START_UP_MS) return { kind: 'ready' };
  }
  if (stillMs <= START_UP_MS || !screen.trim()) return WORKING;
  return dialog(hasStarted ? 'has not taken its brief' : "runs none of klique's hooks, as in an untrusted folder");
}

function headlessState(events: readonly HookEvent[], output: readonly unknown[], folder: string): Turn['state'] {
  const exitCode = exitCodeIn(folder);
  if (exitCode === NO_LOGIN_EXIT) return failed('could not log in', 'login');
  const result = resultSchema.safeParse(output.at(-1)).data;
  if (result && result.status !== 'error' && !result.error) return ENDED;
  const errors = readErrorsAfter(events, folder);
  const error = errors.at(-1);
  if (error && (result || hasRetriedEnough(errors))) return failureOf(error);
  if (!result) return WORKING;
  // After replies that were empty or malformed, the result names no error and the exit status is 0.
  return result.error ? failureOfExit(result.error.type, exitCode) : failureOf({ atMs: 0, body: '' });
}

/** The API errors that no sign of progress has followed. */
function readErrorsAfter(events: readonly HookEvent[], folder: string) {
  const sinceMs = events.findLast((event) => !is('AfterAgent')(event))?.timestamp ?? 0;
  return readLastErrors(folder).filter(({ atMs }) => atMs >= sinceMs);
}

function permissionDialog({ details }: HookEvent): Turn['state'] {
  if (details?.type === 'ask_user') return HAS_QUESTION;
  const action = { exec: 'to run', edit: 'to edit' }[details?.type ?? ''] ?? '';
  return asksPermission(action, details?.command ?? details?.filePath ?? details?.title);
}
