import * as z from 'zod';
import { alertKind, alertLevel } from './alerts.ts';
import { maybeText, reviewKinds, texts } from './common.ts';
import { sandboxSchema } from './sandbox.ts';

const gateMode = z.enum(['gated', 'auto']);
const taskGateMode = z.enum([...gateMode.options, 'deferred']);

export const agentSpec = z.object({
  /** The command line as it is shown to the person. */
  command: z.string(),
  argv: texts,
  env: z.record(z.string(), z.string()),
  adapter: z.string(),
});
export type AgentSpec = z.infer<typeof agentSpec>;

export const agentStage = z.enum(['implementing', 'verifying', 'spec_review', 'quality_review']);
const afterPr = z.enum(['ask', 'stop', 'continue']);

export const noticeEvent = z.enum(['question', 'wait', 'pr_opened', 'finished']);
export type NoticeEvent = z.infer<typeof noticeEvent>;

/** How the person is told, for an instance or a planner. A run has the same in its settings. */
export const channelsSchema = z.object({
  command: maybeText,
  desktop: z.boolean(),
  /** Those that the command is run for. */
  events: z.array(noticeEvent).optional(),
  web_url: z.string().optional(),
});
export type Channels = z.infer<typeof channelsSchema>;

export const settingsSchema = z.object({
  agents: z.record(agentStage, agentSpec),
  fallbacks: z.partialRecord(agentStage, agentSpec),
  escalation: agentSpec.nullable(),
  budget: z.object({ usd: z.number(), tokens: z.number(), minutes: z.number() }).partial(),
  retry_seconds: z.number(),
  keep_awake: z.boolean(),
  auto_verify: z.boolean(),
  verify_prompt: maybeText,
  /** The repository's own briefs, by role. */
  prompts: z.record(z.string(), z.string()).optional(),
  verify: texts,
  verify_delivery: texts.default([]),
  format: texts.default([]),
  setup: texts,
  /** The levels that differ from the defaults. */
  alerts: z.partialRecord(alertKind, z.enum([...alertLevel.options, 'off'])).default({}),
  protected_paths: texts.default([]),
  reviews: reviewKinds,
  sandbox: sandboxSchema.prefault({}),
  fast: z.boolean().default(false),
  /** Null when the config does not say. */
  parallel: z.int().nullable().default(null),
  parallel_checks: z.int().default(2),
  look_ahead: z.int(),
  task_gate_mode: taskGateMode,
  fix_gate_mode: gateMode,
  max_fix_rounds: z.int(),
  commit_style: z.enum(['plan', 'impl']),
  commit_template: z.string().optional(),
  final_review: z.boolean(),
  clean_check: z.boolean().default(true),
  tracking_file: z.boolean(),
  /** Each commit also marks its task as done in the repository's files. */
  marks_progress: z.boolean().default(false),
  after_pr: afterPr,
  context: z.enum(['task', 'pr']),
  push_remote: maybeText,
  pr_remote: maybeText,
  forge: maybeText,
  forge_url: z.object({ url: z.string(), from_repo: z.boolean() }).nullable(),
  pr_command: maybeText,
  watch_seconds: z.number().default(30),
  trusted_bots: texts.default([]),
  command_timeout_seconds: z.number(),
  idle_timeout_seconds: z.number(),
  /** A command from the repository's config has to be agreed to like any other. */
  notify: z.object({ command: z.string(), from_repo: z.boolean() }).optional(),
  desktop_notifications: z.boolean().optional(),
  notify_events: z.array(noticeEvent).optional(),
  web_url: z.string().optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export const flagsSchema = z
  .object({
    program: z.string(),
    branch: z.string(),
    base: z.string(),
    gate: taskGateMode,
    sandbox: z.boolean(),
    fast: z.boolean(),
    parallel: z.int().min(1),
    look_ahead: z.int().min(0),
    yes: z.boolean(),
    open_pr: z.boolean(),
    watch: z.boolean(),
    draft: z.boolean(),
    after_pr: afterPr,
    headless: z.boolean(),
    items: z.boolean(),
    optional: z.boolean(),
    /** The subfolder that the plan speaks from. klique works it out; no flag of the command sets it. */
    folder: z.string(),
    /** The run began under a release that knew fewer forms of plan, and reads its own as that did. */
    earlier_reading: z.boolean(),
  })
  .partial();
export type Flags = z.infer<typeof flagsSchema>;
