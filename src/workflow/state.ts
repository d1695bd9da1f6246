import * as z from 'zod';
import { gitChange, reading, withheldEdit } from './state/agreement.ts';
import { maybeText, op, spent, texts } from './state/common.ts';
import { base, delivery, job } from './state/delivery.ts';
import { asked, question, remarks } from './state/question.ts';
import { queueEntry } from './state/queue.ts';
import { reviewOfWork } from './state/review.ts';
import { flagsSchema, settingsSchema } from './state/settings.ts';
import { farFacts, siteRequest } from './state/site.ts';
import { task } from './state/task.ts';

// These schemas are the stored format. A change that old files do not satisfy needs a migration in the store.

export type { GitChange } from './state/agreement.ts';
export type { Alert, AlertKind, AlertLevel, Sign } from './state/alerts.ts';
export type { DeliveryName, Doubt, Spent } from './state/common.ts';
export type { Delivery, Job, PrStatus } from './state/delivery.ts';
export type { Entry, Fact, WordedEntry } from './state/entry.ts';
export type * from './state/outcomes.ts';
export { REVIEWERS } from './state/outcomes.ts';
export type { Asking, Destination, Overview, Question, Remark, WatchTerms, WordedQuestion } from './state/question.ts';
export type { QueueEntry, QueueWait } from './state/queue.ts';
export type { GivenWork, ReviewOfWork, Verdict } from './state/review.ts';
export { type AgentSpec, agentSpec, type Flags, flagsSchema, type Settings } from './state/settings.ts';
export type { FarFacts, SiteRequest } from './state/site.ts';
export type { ActiveTask, Need, Task, TaskFacts } from './state/task.ts';
export type * from './state/work.ts';
export { evidenceSchema } from './state/work.ts';

const mode = z.enum(['queued', 'running', 'paused', 'stopped', 'finished']);

export const runSchema = z.object({
  id: z.string(),
  /** The person's checkout. */
  repo: z.string(),
  /** The plan's path as shown: relative to the checkout when it lies inside. */
  name: z.string(),
  topic: z.string(),
  base,
  /** For a run that is stacked on another: that run's base, and so on down. */
  below: z.array(base).default([]),
  /** The remotes that git would use where the config names none, and every remote's URL without its password. */
  remotes: z.object({ push: maybeText, pr: maybeText, urls: z.record(z.string(), z.string()) }),
  /** The run began with --fresh, so no earlier work on the plan counts. */
  is_fresh: z.boolean(),
  /** No work of the run has been let start, so a stop forgets it. */
  is_new: z.boolean().default(false),
  queue: queueEntry.nullable().default(null),
  /** Runs with the same value start their agents with the same accounts, and so meet the same usage limits. */
  login: z.string().default(''),
  /** The folder for this run's worktrees. */
  worktrees: z.string(),
  mode,
  /** Ops that may still finish while the run is paused. */
  finishing: z.array(op),
  /** A run that was stored with no `earlier_reading` has one, so that an upgrade swaps none of its tasks. */
  flags: flagsSchema.extend({ earlier_reading: z.boolean().default(true) }),
  /** The key of the one task that was asked for. */
  only: maybeText,
  /** The ids of the PR sections that were asked for, with commas between. */
  only_pr: maybeText,
  /** The last maintenance: `klique sync` or `klique fix`. With `back_to`, the run runs for that alone and then returns to that mode. */
  errand: z.object({ status: z.enum(['under_way', 'done', 'dropped']), back_to: mode.nullable() }).nullable(),
  /** The run sees its pull requests through. `yes` is that of `klique watch`. `trouble` is why the forge cannot be asked just now. */
  watch: z.object({ is_agreed: z.boolean(), yes: z.boolean().optional(), trouble: maybeText }).nullable().default(null),
  /** Set for a run of `klique review`. */
  review: reviewOfWork.nullable().default(null),
  /** Set for a run that `--on` has sent to a host. */
  site: siteRequest.optional(),
  far: farFacts.optional(),
  job: job.nullable(),
  /** By an agent's command: until when it is not to be started, and how often in a row its turn has broken off. */
  limits: z.record(
    z.string(),
    z.object({ until_ms: z.number(), why: z.string(), tries: z.int(), cause: z.enum(['limit', 'api']).optional() }),
  ),
  spent,
  /** What had been spent when the person last allowed the budget afresh. */
  budget_from: spent,
  /** The agents that have ended an attempt without telling what it cost. */
  unpriced: texts,
  /** The person answered `auto` at a gate. */
  auto_gate: z.boolean(),
  /** The form of the last commit message that the person gave. Later default messages take it. */
  given_template: z.string().optional(),
  /** The person's standing notes, which every later brief carries. */
  notes: texts.default([]),
  settings: settingsSchema,
  remarks,
  asked: asked.optional(),
  confirmed: z.boolean(),
  /** Every command that the person has agreed to. */
  approved: texts,
  withheld: z.array(withheldEdit).default([]),
  /** The reading that has those edits, for as long as the person is asked about them. */
  offered: reading.nullable().default(null),
  /** While there is one, nothing is checked, committed or pushed. */
  git_changes: z.array(gitChange).default([]),
  question: question.nullable(),
  /** Answers to questions that the run keeps, and does not ask just now. */
  held_answers: z.array(z.object({ id: z.string(), choice: z.string(), text: maybeText })).default([]),
  /** Each delivery comes after those that block it. */
  deliveries: z.array(delivery),
  /** The tasks are in plan order, with stale ones last. */
  tasks: z.array(task),
  last_op: z.int(),
  last_entry: z.int(),
});
export type Run = z.infer<typeof runSchema>;

/** A usage limit that one run has met, and that the others with its login keep to as well. */
export const sharedLimit = z.object({ until_ms: z.number(), why: z.string() });

export interface State {
  /** Each key is a run's `login` and an agent's command. */
  limits?: Record<string, z.infer<typeof sharedLimit>>;
  last_question: number;
  /** Each key is a plan's absolute path. */
  plans: Record<string, Run>;
}
