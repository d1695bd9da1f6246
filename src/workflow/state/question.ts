import * as z from 'zod';
import { alertKind, alerts } from './alerts.ts';
import { amount, deliveryName, doubt, flag, jobKind, maybeText, reviewKinds, spent, text, texts } from './common.ts';
import { checks, feedback, findings, freshFailure, overrides, report, reviewer, role, trouble } from './outcomes.ts';
import { givenWork } from './review.ts';
import { sandboxSchema } from './sandbox.ts';
import { settingsSchema } from './settings.ts';
import { variants } from './unions.ts';

/** Facts for the start question that are not in the plan or the config. A push also publishes the base's `commits`. */
export const remarks = z.array(z.union([text, z.object({ commits: amount, base: text, remote: text })]));
export type Remark = z.infer<typeof remarks>[number];

/** Where a push goes, and what opens the pull request. `pr_remote` is null when it is the same remote. */
const destination = z.object({
  remote: text,
  pr_remote: maybeText,
  forge_url: maybeText,
  command: maybeText,
  is_draft: flag,
});
export type Destination = z.infer<typeof destination>;

const byTask = <T extends z.ZodRawShape>(shape: T) => z.array(z.object({ address: text, ...shape }));

/** What bounds a watch: its rounds on one pull request, and the bots that it listens to. */
const watchTerms = z.object({ rounds: amount, bots: texts });
export type WatchTerms = z.infer<typeof watchTerms>;

/** What `klique do` was given, word for word. An issue's text begins with its title. */
export const asked = z.object({ text, issue: z.object({ number: z.int(), url: text, author: text }).optional() });
export type Asked = z.infer<typeof asked>;

/** All that a run would do. */
const overview = z.object({
  plan: text,
  /** Set for `klique review`. */
  review: givenWork.optional(),
  asked: asked.optional(),
  task_count: amount,
  first_tasks: byTask({ title: text }),
  agents: z.array(z.object({ command: text, roles: z.array(role) })),
  fallbacks: texts,
  escalation: maybeText,
  /** `commit` is null for a branch that starts from another delivery's. */
  branches: z.array(z.object({ branch: text, base: text, commit: maybeText })),
  push: z.union([destination, z.enum(['no_remote', 'if_asked', 'never'])]),
  watch: watchTerms.nullable().default(null),
  /** The run has yet to get its turn in the queue, and its base. */
  queue: z.object({ base: text, stack_on: maybeText }).nullable().default(null),
  agent_runs: amount,
  budget: settingsSchema.shape.budget,
  pace: z.object({ parallel: amount, look_ahead: amount, is_fast: z.boolean().default(false) }),
  /** What `--fast` is expected to gain. Without that flag, it is there only when the gain is clear. */
  forecast: z.object({ gain: z.number(), chain_length: amount, chain: texts }).nullable().default(null),
  gates: z.array(z.enum(['branch', 'after_pr', 'gated', 'deferred', 'review', 'advance'])),
  commands: z.array(
    z.object({
      command: text,
      use: z.union([z.enum(['setup', 'format', 'verify', 'verify_delivery', 'verifier', 'notify', 'other']), texts]),
    }),
  ),
  own_reviews: byTask({ reviews: reviewKinds }),
  /** `off` when a flag overrules the config. */
  sandbox: z.union([sandboxSchema, z.literal('off')]).optional(),
  /** The kinds that the config takes less seriously than klique would, each with its level. */
  lowered_alerts: z.array(z.object({ kind: alertKind, level: text })).default([]),
  unchecked: texts,
  outward: byTask({ outward: texts }),
  remarks,
});
export type Overview = z.infer<typeof overview>;

export const failure = { problem: text, cure: text };
export const changer = z.enum(['hook', 'person']);

/** What each kind of question shows. Its task is not among that, so a question follows a new number or title. */
const QUESTIONS = {
  start: {
    cause: variants({
      run: overview.shape,
      new_commands: { commands: texts },
      watch: { plan: text, of: z.array(deliveryName), terms: watchTerms, commands: texts },
    }),
  },
  changed: { edits: texts, in_git: texts, commands: texts },
  branch: { of: deliveryName, problem: maybeText, base: text, task_count: amount },
  after_pr: { of: deliveryName, pr: z.object({ url: maybeText }).nullable(), to_come: texts },
  finish: {
    plan: text,
    branch: text,
    base: text,
    built: amount,
    skipped: byTask({ title: text }),
    overridden: byTask({ overrides }),
    alerted: byTask({ alerts }).default([]),
    unverified: byTask({ unverified: texts }),
    failing: texts,
    notes: texts,
    destination: destination.nullable(),
    remarks,
  },
  fix: { of: deliveryName, feedback: text, doubt: doubt.nullable().default(null) },
  blocked: {
    cause: variants({
      plan: { reason: maybeText },
      report: report.pick({ status: true, summary: true, issues: true }).shape,
      agent: { role, trouble },
    }),
  },
  advance: { summary: maybeText },
  review: findings.shape,
  fix_limit: { rounds: amount, feedback, alerts },
  /** `of` is given when the alerts hold up a push or a merge, and not a task's commit. */
  alert: { alerts, of: deliveryName.nullable() },
  task_gate: {
    is_committed: flag,
    alerts,
    group: maybeText,
    summary: maybeText,
    fix_summary: maybeText,
    files: texts,
    file_count: amount,
    checks: z.array(checks.element.pick({ command: true, passed: true, tests: true })),
    approved_by: z.array(reviewer),
    overrides,
    unverified: texts,
    notes: texts,
  },
  attention: { role, what: text },
  base_red: { failed: checks },
  /** `used_up` has the parts of the budget that are spent. */
  budget: { used_up: settingsSchema.shape.budget, spent },
  error: {
    cause: variants({
      step: failure,
      job: { job: jobKind, of: deliveryName, ...failure },
      login: { role, what: text, screen: text },
      message_refused: { message: text, tail: text, is_planned: flag },
      hook_refused: { tail: text },
      keeps_changing: { by: changer },
      fresh_check: { of: deliveryName, failure: freshFailure, has_setup: flag },
    }),
  },
};

/** A question that has no id yet. */
export const asking = variants(QUESTIONS);
export type Asking = z.infer<typeof asking>;

/** A question in words, as clients get it. The state has one only where format 1 kept too little to make its data. */
const wordedQuestion = z.object({
  id: text,
  kind: z.literal(Object.keys(QUESTIONS) as Asking['kind'][]),
  text,
  choices: texts,
  /** The text of a `retry` is the commit's message. */
  takes_message: flag.optional(),
});
export type WordedQuestion = z.infer<typeof wordedQuestion>;

export const question = z.union([wordedQuestion, z.object({ id: text }).and(asking)]);
export type Question = z.infer<typeof question>;
