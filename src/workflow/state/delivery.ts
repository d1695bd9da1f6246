import * as z from 'zod';
import { alerts } from './alerts.ts';
import { deliveryName, doubt, jobKind, maybeText, op, texts } from './common.ts';
import { question } from './question.ts';

export const base = z.object({ name: z.string(), commit: z.string() });
const pullRequest = z.object({ number: z.int().nullable(), url: maybeText });

/** A `source` commit has the change, a `target` takes it in, and one `between` only gets another parent. */
export const foldPart = z.enum(['source', 'target', 'between']);

/** The change of `paths` is to move into earlier commits. Each task's `replacement` is replayed in place of its `commit`. */
const fold = z.object({
  paths: texts,
  commits: z.array(z.object({ key: z.string(), commit: z.string(), replacement: z.string(), part: foldPart })),
});
export type Fold = z.infer<typeof fold>;

/** How a pull request stood on its forge. `ci` is `unknown` where the login may not read it. */
export const prStatus = z.object({
  state: z.enum(['open', 'merged', 'closed']),
  head: maybeText,
  ci: z.enum(['none', 'pending', 'passed', 'failed', 'unknown']),
  review: z.enum(['approved', 'changes_requested']).nullable(),
  has_conflict: z.boolean(),
});
export type PrStatus = z.infer<typeof prStatus>;

export const delivery = deliveryName.extend({
  /** The title of the delivery's pull request. */
  title: z.string(),
  /** These two are as tasks.json last gave them. */
  blocked_by: texts,
  marked: z.enum(['pending', 'in_progress', 'completed']),
  /** tasks.json has been read. Until then each section is blocked by the one before it in the plan. */
  is_tracked: z.boolean().default(false),
  named: z.boolean(),
  /** Why the last name could not be used. */
  name_problem: maybeText,
  worktree: z.string(),
  /** Where the delivery's own commits begin, which is null until it is opened, and the deliveries in that base. */
  base: base.nullable(),
  stacked_on: texts,
  /** The branch's commit after the last task, or null until the delivery has begun. */
  tip: maybeText,
  /** The project's commands that failed before the first task, or null until they have run. */
  red_at_base: texts.nullable(),
  /** The project's checks do not block, until they pass again or the task with this key comes. */
  deferred: z.object({ until: maybeText }).nullable(),
  /** The project's commands that are known to pass on a commit. */
  verified: z.object({ commit: z.string(), commands: texts }).nullable(),
  /** How the checks fared on a commit, in a fresh worktree unless `is_in_place`. Those that failed were allowed to. */
  fresh: z
    .object({ commit: z.string(), passed: texts, failed: texts, is_in_place: z.boolean().optional() })
    .nullable()
    .default(null),
  /** The implementer's conversation, for `context: "pr"`. */
  session: maybeText,
  final_review: z
    .object({ verdict: z.enum(['approved', 'findings', 'waived']), issues: texts, notes: texts })
    .nullable(),
  outcome: z.enum(['pr', 'merge', 'keep']).nullable(),
  /** The commit that was last left on the branch as the result, and the one that was last pushed. */
  kept: maybeText,
  pushed: maybeText,
  pr: pullRequest.nullable(),
  /** The numbers of the pull requests that this one has replaced. What was said there still counts. */
  former_prs: z.array(z.int()).default([]),
  /** As `klique watch`, `sync` or `fix` last saw it. `since` is when that first was so. */
  pr_status: prStatus.extend({ since: z.string() }).nullable().default(null),
  /** A sync found that somebody has closed the pull request without a merge. */
  is_closed: z.boolean().default(false),
  /** The next sync puts the branch on the newest commit of its base, as it conflicts with that. */
  follows_base: z.boolean().default(false),
  /** The keys of what has been seen on the pull request and dealt with. */
  handled: texts.default([]),
  /** Times that the watch has put an agent to work on it since a person last asked for that. */
  watch_rounds: z.int().default(0),
  merged: z.boolean(),
  /** klique's own `completed` in tasks.json. Without it, a `completed` there is someone else's word. */
  record: z.enum(['due', 'done']).nullable(),
  /** The section has just been delivered, and `after_pr` has yet to say whether the run goes on. */
  is_last_out: z.boolean(),
  /** A task of it, or one that it builds on, has been reopened. Its commits are taken off, and then its base is moved. */
  rewind: z.enum(['comment', 'all', 'restack']).nullable(),
  /** A restack has conflicted. Nothing is pushed until the tasks with these keys are back on the branch, in this order. */
  replaying: texts.nullable().default(null),
  /** What the rewind that is due is to fold. */
  fold: fold.nullable().default(null),
  /** The ids of the alerts that the person accepted before a push or a merge. */
  accepted_secrets: texts.default([]),
  /** Those alerts, to be shown. They are the branch's, since no task's inspection raised them. */
  alerts,
  /** The delivery's `branch`, `finish` or `after_pr` question. */
  question: question.nullable(),
  /** Its last question, or its job's, which other work has gone before. `due` is the step that would ask it again. */
  aside: z.object({ question, due: z.string() }).nullable().default(null),
  /** The maintenance that `klique sync` or `klique fix` still wants of the delivery. */
  errand: z.enum(['sync', 'update']).nullable(),
  /** Text from the forge that waits for the person to read it. */
  feedback: z
    .object({
      text: z.string(),
      keys: texts.default([]),
      conversations: texts.default([]),
      /** Null when `klique fix` fetched it. */
      doubt: doubt.nullable().default(null),
      question: question.nullable(),
    })
    .nullable(),
  /** Each conversation that is to hear what came of a task. `said` is the implementer's reason for changing nothing. */
  replies: z.array(z.object({ task: z.string(), conversation: z.string(), said: maybeText })).default([]),
});
export type Delivery = z.infer<typeof delivery>;

/** Work on a delivery as a whole. There is one at a time, and none while a task is under way. */
export const job = z.object({ kind: jobKind, op, delivery: z.string(), question: question.nullable() });
export type Job = z.infer<typeof job>;
