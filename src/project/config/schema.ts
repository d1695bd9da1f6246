import * as z from 'zod';
import { ADAPTER_NAMES } from '../../agents/names.ts';
import { FORGE_KINDS } from '../../forges/kinds.ts';
import { PLACEHOLDERS, unknownPlaceholders } from '../../text/commit-template.ts';
import { alertKind, alertLevel } from '../../workflow/state/alerts.ts';
import type { SandboxTerms } from '../../workflow/state/sandbox.ts';
import { noticeEvent } from '../../workflow/state/settings.ts';
import { hostName } from './hosts/common.ts';
import { hostSchema } from './hosts/hosts.ts';
import { sandboxSetting } from './sandbox.ts';

const MAX_AT_ONCE = 32;

const argument = z.string().refine((text) => !text.includes('\0'), { error: 'no command can hold \\u0000' });
const command = argument.trim().min(1);
const gateMode = z.enum(['gated', 'auto']);
// Timers overflow past 24 days.
const seconds = z.number().positive().max(2_000_000);

const DETACH_KEY = /^(?:(?:[Cc](?:trl)?|CTRL|[Mm]|[Aa]lt|ALT)[-+][A-Za-z\]\\^_]|[Ff](?:[1-9]|1[0-2]))$/;

const profile = z.strictObject({
  program: argument.optional().describe('A command line, split as a shell would.'),
  flags: z.array(argument).optional().describe('More arguments. {brief} and {prompt} are filled in.'),
  fallback: z.string().optional().describe('The profile that stands in while this one is at a usage limit.'),
  adapter: z
    .enum(ADAPTER_NAMES)
    .optional()
    .describe("For a wrapper script, or acp for any ACP agent. By default, the program's name."),
});

const reviews = z
  .array(z.enum(['spec', 'quality', 'combined']))
  .refine((list) => new Set(list).size === list.length && (list.length < 2 || !list.includes('combined')), {
    error: 'expected ["spec", "quality"], one of them, ["combined"] or []',
  });

const placeholders = PLACEHOLDERS.join(', ');
const commitTemplate = z.string().trim().min(1).superRefine(refuseUnknownPlaceholders);
const profileName = z.string().optional();

export const configFileSchema = z
  .object({
    $schema: z.string(),
    default_program: command.describe('The agent to run, as a command line. By default, the first agent CLI found.'),
    profiles: z.record(z.string(), profile).describe('Named agents, for phase_roles.'),
    phase_roles: z
      .strictObject({
        planning: profileName,
        implementing: profileName,
        verifying: profileName,
        spec_review: profileName,
        quality_review: profileName,
      })
      .describe('Which profile works each stage.'),
    fallback: z
      .string()
      .describe('The profile that stands in at a usage limit, for an agent with no fallback of its own.'),
    escalate_to: z.string().describe("The profile that takes a task's last fix round."),
    budget: z
      .strictObject({ usd: z.number().positive(), tokens: z.number().positive(), minutes: z.number().positive() })
      .partial()
      .describe("How much a run's agents may spend before klique asks."),
    retry_seconds: seconds.describe('The first wait after an API error, or a limit with no stated end. It doubles.'),
    keep_awake: z.boolean().describe('Keep the machine from sleeping while a run is at work.'),
    auto_verify: z.boolean().describe('Run the checks as soon as the implementer has finished.'),
    verify_prompt: command.describe('An instruction that an agent carries out after the checks have passed.'),
    verify: z.array(command).describe("The project's checks: shell commands that run after each task."),
    verify_delivery: z.array(command).describe('Slow checks, which run once on a finished branch.'),
    format: z.array(command).describe("Shell commands that may rewrite a task's files before its checks."),
    alerts: z
      .partialRecord(alertKind, z.enum([...alertLevel.options, 'off']))
      .describe('What each kind of alert does: stop the task, send it back once, be shown, or nothing.'),
    protected_paths: z.array(command).describe('Paths that no task may change unasked, written as in .gitignore.'),
    setup: z.array(command).describe('Shell commands that prepare a new worktree. They run again after a restack.'),
    allow_checks: z.array(command).describe("Commands of the plan to run as checks, though klique's rule omits them."),
    reviews: reviews.describe('The reviews that each task gets.'),
    final_review: z.boolean().describe('Have one last reviewer read a delivery of several tasks whole.'),
    clean_check: z.boolean().describe('Check a branch in a fresh worktree before it is pushed, merged or finished.'),
    sandbox: sandboxSetting.describe('Run agents, checks, set-up and hooks in a sandbox: true, or its terms.'),
    fast: z.boolean().describe('Infer what each task needs, and start it as soon as that has passed its checks.'),
    parallel: z.int().min(1).max(MAX_AT_ONCE).describe('How many independent tasks run side by side.'),
    parallel_checks: z.int().min(1).max(MAX_AT_ONCE).describe('With fast, how many tasks run their checks at once.'),
    look_ahead: z.int().min(0).max(MAX_AT_ONCE).describe('How many tasks may start on top of one that is in review.'),
    task_gate_mode: z
      .enum(['gated', 'auto', 'deferred'])
      .describe('Whether to ask before each commit, never, or before the push.'),
    fix_gate_mode: gateMode.describe("Whether to ask before a reviewer's findings go to the implementer."),
    max_fix_rounds: z.int().min(0).describe('How often one task goes back by itself before klique asks.'),
    commit_style: z.enum(['plan', 'impl']).describe("Use the plan's commit messages, or impl(topic): T1 — title."),
    commit_template: commitTemplate.describe(
      `The commit message of a task that has none in the plan. It may hold ${placeholders}.`,
    ),
    tracking_file: z.boolean().describe('Keep docs/workflow/implementation/<topic>.md up to date in each commit.'),
    after_pr: z.enum(['ask', 'stop', 'continue']).describe('What follows a pull request when more sections remain.'),
    context: z.enum(['task', 'pr']).describe("Whether the implementer's conversation lasts for a task or a section."),
    plan_dirs: z.array(command).describe('More folders in which to look for plans.'),
    command_timeout_seconds: seconds.describe('The time limit of each check, set-up command and commit.'),
    idle_timeout_seconds: seconds.describe('How long an agent may show no activity before it is nudged.'),
    branch_prefix: z.string().describe("What an ad-hoc instance's branch name starts with."),
    push_remote: command.describe('The remote that branches are pushed to, such as your fork.'),
    pr_remote: command.describe('The remote whose repository gets the pull requests.'),
    forge: z.enum(FORGE_KINDS).describe("The kind of forge. By default, told from the remote's URL."),
    forge_url: z
      .url({ protocol: /^https?$/ })
      .describe("The forge's web address, where the remote's URL does not tell."),
    pr_command: command.describe('A shell command that opens a pull request on any forge and prints its URL.'),
    watch_seconds: seconds.describe('How soon klique watch looks at the pull requests again after a change.'),
    trusted_bots: z.array(command).describe('The bots whose comments klique watch acts on unasked, by their logins.'),
    notify_command: command.describe('A shell command that runs when a question opens.'),
    notify_events: z.array(noticeEvent).describe('What notify_command runs for. By default, a question and a wait.'),
    desktop_notifications: z.boolean().describe('Show a desktop notification of each of those events.'),
    web_url: z
      .url({ protocol: /^https?$/ })
      .describe('The address at which your other devices reach klique web. It counts only in your own config.'),
    hosts: z.record(hostName, hostSchema).describe('Where --on can run a plan. It counts only in your own config.'),
    detach_key: z
      .string()
      .regex(DETACH_KEY, { error: 'expected a key such as "Ctrl-Q", "Alt-D" or "F12"' })
      .describe("The key that leaves an agent's pane."),
  })
  .partial();

export type ConfigFile = z.infer<typeof configFileSchema>;

export const DEFAULTS = {
  fast: false,
  parallel_checks: 2,
  look_ahead: 0,
  budget: {},
  retry_seconds: 60,
  watch_seconds: 30,
  trusted_bots: [],
  keep_awake: true,
  auto_verify: true,
  verify: [],
  verify_delivery: [],
  format: [],
  alerts: {},
  protected_paths: [],
  setup: [],
  allow_checks: [],
  reviews: ['spec', 'quality'],
  final_review: true,
  clean_check: true,
  max_fix_rounds: 3,
  after_pr: 'ask',
  context: 'task',
  plan_dirs: [],
  commit_style: 'plan',
  command_timeout_seconds: 1800,
  idle_timeout_seconds: 900,
  branch_prefix: 'klique/',
  desktop_notifications: true,
  detach_key: 'Ctrl-Q',
} satisfies ConfigFile;

export type Config = Omit<ConfigFile, 'sandbox'> &
  Required<Pick<ConfigFile, keyof typeof DEFAULTS>> & {
    /** The keys that the repository's own config sets. */
    fromRepo: string[];
    sandbox: SandboxTerms;
  };

export function jsonSchema(): unknown {
  const { sandbox } = configFileSchema.shape;
  const asWritten = configFileSchema.extend({ sandbox: z.union([z.boolean(), sandbox]).optional() });
  return { title: 'klique config', ...z.toJSONSchema(asWritten, { io: 'input' }), allowComments: true };
}

function refuseUnknownPlaceholders(template: string, context: z.RefinementCtx): void {
  for (const name of new Set(unknownPlaceholders(template)))
    context.addIssue({ code: 'custom', message: `${name} is not a placeholder. These are: ${placeholders}` });
}
