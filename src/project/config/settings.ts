import * as z from 'zod';
import { ADAPTER_NAMES } from '../../agents/names.ts';
import { FORGE_KINDS } from '../../forges/kinds.ts';
import { PLACEHOLDERS, unknownPlaceholders } from '../../text/commit-template.ts';
import { alertKind, alertLevel } from '../../workflow/state/alerts.ts';
import { noticeEvent } from '../../workflow/state/settings.ts';
import { hostName } from './hosts/common.ts';
import { hostSchema } from './hosts/hosts.ts';
import { sandboxSetting } from './sandbox.ts';

// Every setting, by topic. `npm run docs` makes docs/settings.md of these descriptions and of DEFAULTS in schema.ts.
// A default that is not in DEFAULTS is told in the description's last sentence, which starts "By default, ".

const MAX_AT_ONCE = 32;
const DETACH_KEY = /^(?:(?:[Cc](?:trl)?|CTRL|[Mm]|[Aa]lt|ALT)[-+][A-Za-z\]\\^_]|[Ff](?:[1-9]|1[0-2]))$/;

// Most commands load this file, and each schema takes time to make, so the settings share these.
const flag = z.boolean();
const text = z.string();
const positive = z.number().positive();
const argument = text.refine((value) => !value.includes('\0'), { error: 'no command can hold \\u0000' });
const command = argument.trim().min(1);
const commands = z.array(command);
const profileName = text.optional();
const atOnce = z.int().min(1).max(MAX_AT_ONCE);
const webAddress = z.url({ protocol: /^https?$/ });
// Timers overflow past 24 days.
const seconds = positive.max(2_000_000);

const profile = z.strictObject({
  program: argument
    .optional()
    .describe(
      "The agent's command line. A profile without one stands for `default_program`, and its `flags` are ignored.",
    ),
  flags: z.array(argument).optional().describe('More arguments. klique fills in `{brief}` and `{prompt}`.'),
  fallback: profileName.describe('The profile that stands in while this one is at a usage limit.'),
  adapter: z
    .enum(ADAPTER_NAMES)
    .optional()
    .describe("The CLI behind a wrapper script, or `acp` for any ACP agent. By default, the program's name."),
});

const agents = {
  default_program: command.describe(
    'The agent to run, as a command line. By default, the first CLI on PATH that klique knows.',
  ),
  profiles: z.record(text, profile).describe('Agents under names of your choice, which other settings refer to.'),
  phase_roles: z
    .strictObject({
      planning: profileName.describe('The profile that writes and revises plans.'),
      implementing: profileName.describe('The profile that builds tasks and fixes them.'),
      verifying: profileName.describe('The profile that carries out `verify_prompt`.'),
      spec_review: profileName.describe('The profile of the spec review, and of a combined review.'),
      quality_review: profileName.describe('The profile of the quality review, and of the final review.'),
    })
    .describe('Which profile works each stage. A stage with none gets `default_program`.'),
  context: z
    .enum(['task', 'pr'])
    .describe('With `pr`, the implementer keeps its conversation from task to task on a branch, where its CLI can.'),
};

const checks = {
  setup: commands.describe('Shell commands that prepare a new worktree, such as `npm ci`.'),
  format: commands.describe("Shell commands that may rewrite a task's files before its checks."),
  verify: commands.describe("The project's checks: shell commands that run after each task."),
  verify_delivery: commands.describe('Slow checks, which run once on a finished branch.'),
  verify_prompt: command.describe('An instruction that a verifier agent carries out after the checks have passed.'),
  auto_verify: flag.describe('With `false`, the checks wait for your yes after the implementer has finished.'),
  allow_checks: commands.describe("Commands of the plan to run as checks, though klique's rule leaves them out."),
  clean_check: flag.describe('Check a branch in a fresh worktree before it is pushed, merged or called finished.'),
  command_timeout_seconds: seconds.describe('The time limit of each check, set-up command, commit and push.'),
  alerts: z
    .partialRecord(alertKind, z.enum([...alertLevel.options, 'off']))
    .describe('Another level for a kind of alert: stop the task, send it back once, only show the alert, or nothing.'),
  protected_paths: commands.describe('Paths that no task may change unasked, written as in `.gitignore`.'),
};

const reviews = {
  reviews: z
    .array(z.enum(['spec', 'quality', 'combined']))
    .refine((list) => new Set(list).size === list.length && (list.length < 2 || !list.includes('combined')), {
      error: 'expected ["spec", "quality"], one of them, ["combined"] or []',
    })
    .describe('The reviews that each task gets. `combined` does both in one, and has to stand alone.'),
  final_review: flag.describe('Have one last reviewer read a branch of several tasks whole.'),
  task_gate_mode: z
    .enum(['gated', 'auto', 'deferred'])
    .describe(
      'Whether you approve each task before its commit, never, or before the push. By default, `gated`, but `auto` with PR sections or in the queue.',
    ),
  fix_gate_mode: z
    .enum(['gated', 'auto'])
    .describe(
      "Whether you see a reviewer's findings before they go to the implementer. By default, `gated`, but `auto` with PR sections or in the queue.",
    ),
  max_fix_rounds: z
    .int()
    .min(0)
    .describe('How often a task goes back before klique asks you. Rounds that you agreed to at a review do not count.'),
};

const placeholders = PLACEHOLDERS.map((name) => `\`${name}\``).join(', ');

const plans = {
  plan_dirs: commands.describe('More folders in which to look for plans.'),
  tracking_file: flag.describe(
    'Update `docs/workflow/implementation/<topic>.md` in each commit. By default, on for local-markdown and Backlog.md plans.',
  ),
  commit_style: z.enum(['plan', 'impl']).describe("With `impl`, klique ignores the plan's commit messages."),
  commit_template: text
    .trim()
    .min(1)
    .superRefine(refuseUnknownPlaceholders)
    .describe(
      `The commit message of a task that has none in the plan. It may hold ${placeholders}. By default, the style of the repository's log.`,
    ),
};

const speed = {
  fast: flag.describe('Work out what each task needs, and start it as soon as that has passed its checks.'),
  parallel: atOnce.describe('How many tasks are built side by side. By default, 1, or 4 with `fast`.'),
  parallel_checks: atOnce.describe('With `fast`, how many tasks run their checks at once.'),
  look_ahead: z.int().min(0).max(MAX_AT_ONCE).describe('How many tasks may start on top of one that is in review.'),
};

const unattended = {
  budget: z
    .strictObject({
      usd: positive.describe('The cost that the CLIs report. klique warns of a CLI that reports none.'),
      tokens: positive.describe('Input and output tokens, without those that were read from a cache.'),
      minutes: positive.describe("The agents' own time, without checks or waits."),
    })
    .partial()
    .describe("How much a run's agents may spend before klique asks."),
  fallback: text.describe('The profile that stands in at a usage limit, for an agent with no fallback of its own.'),
  escalate_to: text.describe("The profile that takes a task's last fix round, in a new conversation."),
  retry_seconds: seconds.describe('The first wait after an API error, or after a usage limit with no stated end.'),
  idle_timeout_seconds: seconds.describe('How long an agent may show no activity before klique nudges it.'),
  keep_awake: flag.describe('Keep the machine from sleeping while a run is at work.'),
};

const notifications = {
  notify_command: command.describe('A shell command that runs at each of the `notify_events`.'),
  notify_events: z
    .array(noticeEvent)
    .describe('The events that `notify_command` runs for. By default, `["question", "wait"]`.'),
  desktop_notifications: flag.describe('Show a desktop notification of every event.'),
  web_url: webAddress.describe('Where your other devices reach `klique web`. It counts only in your own config.'),
};

const pullRequests = {
  after_pr: z.enum(['ask', 'stop', 'continue']).describe('What follows a pull request when more sections remain.'),
  push_remote: command.describe(
    "The remote that branches are pushed to, such as your fork. By default, git's `remote.pushDefault`, or `origin`.",
  ),
  pr_remote: command.describe("The remote whose repository gets the pull requests. By default, the base branch's."),
  forge: z.enum(FORGE_KINDS).describe("The kind of forge. By default, told from the remote's URL."),
  forge_url: webAddress.describe("The forge's web address. By default, told from the remote's URL."),
  pr_command: command.describe('A shell command that opens a pull request on any forge, and prints its URL.'),
  watch_seconds: seconds.describe('How soon after a change `klique watch` looks at the pull requests again.'),
  trusted_bots: commands.describe('The logins of the bots whose comments `klique watch` acts on without asking.'),
};

const screen = {
  detach_key: text
    .regex(DETACH_KEY, { error: 'expected a key such as "Ctrl-Q", "Alt-D" or "F12"' })
    .describe("The key that leaves an agent's pane: Ctrl or Alt with a letter, or `F1` to `F12`."),
  branch_prefix: text.describe("What the name of an ad-hoc instance's branch starts with."),
};

const sandbox = {
  sandbox: sandboxSetting.describe(
    'Run agents, checks, set-up and hooks in a sandbox. An object turns it on too. By default, `false`.',
  ),
};

const hosts = {
  hosts: z.record(hostName, hostSchema).describe('Where `--on` can run a plan. It counts only in your own config.'),
};

export const SETTINGS_BY_TOPIC = {
  agents,
  checks,
  reviews,
  plans,
  speed,
  unattended,
  notifications,
  pullRequests,
  screen,
  sandbox,
  hosts,
};

export const SETTINGS = {
  ...agents,
  ...checks,
  ...reviews,
  ...plans,
  ...speed,
  ...unattended,
  ...notifications,
  ...pullRequests,
  ...screen,
  ...sandbox,
  ...hosts,
};

function refuseUnknownPlaceholders(template: string, context: z.RefinementCtx): void {
  for (const name of new Set(unknownPlaceholders(template)))
    context.addIssue({
      code: 'custom',
      message: `${name} is not a placeholder. These are: ${PLACEHOLDERS.join(', ')}`,
    });
}
