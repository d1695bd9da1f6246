import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { oneLine } from '../text/printable.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { clip } from '../text/words.ts';
import type { Adapter, LaunchRequest, Observed, Turn } from './adapter.ts';
import { withPlaceholders } from './generic.ts';

const HOOKS = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'PostToolUse', 'Stop', 'StopFailure'];
const OUTWARD = ['git push', 'git merge', 'gh pr create', 'gh pr merge'];
const WORKING = 'esc to interrupt';
// The person's own hook may answer a permission request at once.
const DIALOG_MS = 1000;
const START_UP_MS = 20_000;

/** No hook fires before these are answered. */
const START_UP_DIALOGS: [RegExp, string][] = [
  [/Trust this (folder|repository)\?|Do you trust the files/, 'asks whether to trust this repository'],
  [/Adding a new directory:/, 'asks whether to trust another folder'],
  [/Bypass Permissions mode/, 'asks you to accept Bypass Permissions mode'],
  [/Detected a custom API key/, 'asks whether to use the API key in your environment'],
  [/Choose the text style|Select login method/, 'has not been set up yet'],
];

const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.uuid(),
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

export const claude: Adapter = {
  name: 'claude',
  programs: ['claude'],

  launch(request) {
    const settings = join(request.folder, 'claude-settings.json');
    writeFileSync(settings, JSON.stringify(settingsFor(request), null, 2));
    const prompt = request.resume ? request.followUpPath : request.briefPath;
    const filled = withPlaceholders(request.argv, prompt);
    const own = filled ?? request.argv;
    const argv = [
      ...(request.readOnly ? [...withoutPermissionMode(own), '--permission-mode', 'dontAsk'] : own),
      ...['--settings', settings],
      ...(request.resume ? ['--resume', request.resume] : ['--session-id', randomUUID()]),
    ];
    // On standard input a prompt of any size arrives whole, and the keyboard still works.
    return { argv, stdin: filled ? null : prompt };
  },

  observe(seen) {
    const events = seen.events.flatMap((event) => eventSchema.safeParse(event).data ?? []);
    const prompts = events.filter((event) => event.hook_event_name === 'UserPromptSubmit');
    return {
      state: stateOf(events, seen),
      session: prompts.at(-1)?.session_id ?? null,
      // The first prompt is the brief, and Claude Code sends itself notices in tags.
      typed: prompts
        .slice(1)
        .flatMap(({ prompt }) => (prompt && !/^<[\w-]*notification>/.test(prompt) ? [prompt] : [])),
    };
  },
};

/** These add to the person's own settings. They allow only what the report and the brief's files need. */
function settingsFor({ bin, inbox, readable, readOnly }: LaunchRequest) {
  const hook = [{ hooks: [{ type: 'command', command: `${shellQuote(bin)} hook` }] }];
  return {
    hooks: Object.fromEntries(HOOKS.map((name) => [name, hook])),
    permissions: {
      allow: [
        `Bash(${shellQuote(bin)} report *)`,
        `Edit(/${inbox}/**)`,
        ...readable.map((folder) => `Read(/${folder}/**)`),
      ],
      deny: [...OUTWARD.map((command) => `Bash(${command} *)`), ...(readOnly ? ['Edit', 'Write', 'NotebookEdit'] : [])],
    },
    sandbox: { filesystem: { allowWrite: [inbox] } },
  };
}

function withoutPermissionMode(argv: readonly string[]): string[] {
  return argv.filter(
    (arg, index) =>
      !/^--(dangerously-skip-permissions$|permission-mode(=|$))/.test(arg) && argv[index - 1] !== '--permission-mode',
  );
}

function stateOf(events: readonly HookEvent[], { screen, stillMs }: Observed): Turn['state'] {
  const last = events.findLast((event) => event.hook_event_name !== 'SessionStart');
  if (!last) {
    const what = START_UP_DIALOGS.find(([text]) => events.length === 0 && text.test(screen))?.[1];
    if (what) return { kind: 'dialog', what };
    return stillMs > START_UP_MS
      ? { kind: 'dialog', what: 'has not taken its brief, and may be asking something' }
      : { kind: 'working' };
  }
  switch (last.hook_event_name) {
    case 'Stop':
      return last.background_tasks?.length ? { kind: 'working' } : { kind: 'ended' };
    case 'StopFailure':
      return { kind: 'failed', why: `stopped on an API error (${last.error ?? 'unknown'})` };
    case 'PermissionRequest':
      return stillMs < DIALOG_MS || screen.includes(WORKING)
        ? { kind: 'working' }
        : { kind: 'dialog', what: request(last) };
    default:
      return { kind: 'working' };
  }
}

function request({ tool_name: tool, tool_input: input }: HookEvent): string {
  if (tool === 'AskUserQuestion') return 'has a question for you';
  const subject = input?.command ?? input?.file_path;
  return `asks for permission to use ${tool}${subject ? `: ${clip(oneLine(subject), 120)}` : ''}`;
}
