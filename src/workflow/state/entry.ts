import * as z from 'zod';
import { alerts } from './alerts.ts';
import { amount, deliveryName as delivery, flag, maybeText, text, texts } from './common.ts';
import { prStatus } from './delivery.ts';
import {
  agentChoice,
  assignment,
  checks,
  freshFailure,
  obstacles,
  overrides,
  report,
  reviewer,
  role,
  trouble,
} from './outcomes.ts';
import { asking, changer, failure, question } from './question.ts';
import { flagsSchema } from './settings.ts';
import { variants } from './unions.ts';

/** `task` is the task's address at that time. */
const header = z.object({ seq: z.int(), at: text, task: maybeText, key: maybeText });

/** An entry in words, as clients get it and as format 1 stored it. */
export const wordedEntry = header.extend({
  event: z.enum([
    ...(['run', 'stage', 'checks', 'report', 'setback', 'question', 'answer', 'approved'] as const),
    ...(['commit', 'delivery', 'wait', 'replay', 'note', 'warning'] as const),
  ]),
  text,
  detail: maybeText,
});
export type WordedEntry = z.infer<typeof wordedEntry>;

const place = z.enum(['implementer', 'checks']);

const fact = variants({
  // The run
  enqueued: {},
  turn_came: {},
  queue_held: { name: text },
  based: { base: text, commit: text },
  resumed: {},
  /** A later `klique run` has given these, which the run did not have. */
  flags_changed: { flags: flagsSchema },
  pausing: {},
  environment_lost: {},
  stopped: { had_started: flag, is_review: flag.optional() },
  /** The lists hold addresses. `only` is the one task that was asked for. */
  finished: {
    built: amount,
    skipped: texts,
    overridden: texts,
    alerted: texts.default([]),
    alerted_branches: texts.default([]),
    closed: texts,
    to_come: z.array(delivery),
    only: z.union([z.object({ address: text, is_last: flag }), z.literal('removed')]).nullable(),
  },
  review_over: {},
  /** `--yes` answered the start question. */
  agreed: { asking },
  plan_changed: { added: amount, removed: amount },
  edited_under_agent: { addresses: texts },
  commits_found: { commits: amount },
  unpriced: { program: text, unit: z.enum(['usd', 'tokens']) },
  /** Free text from the engine, which nothing may match on. */
  noted: { text, is_warning: flag },
  format_1: wordedEntry.pick({ event: true, text: true, detail: true }).shape,

  // The person
  asked: { question, title: maybeText },
  answered: { id: text, choice: text, text: maybeText },
  answer_held: { id: text, choice: text, text: maybeText },
  answer_dropped: { id: text, choice: text, text: maybeText },
  question_closed: {
    id: text,
    why: z.enum(['agent_went_on', 'budget_raised', 'change_undone', 'gate_is_auto', 'settled_on_forge']),
  },
  moved: { move: text, text: maybeText },
  typing: { is_typing: flag },
  told_agent: { text },
  visited: {},
  visit_changed: { what: z.enum(['files', 'text']) },
  waived: { by: reviewer },
  note_added: { text },
  note_removed: { text },

  // A task's agents
  implementing: { title: text, is_fix: flag },
  implemented: { report },
  reviewing: { by: reviewer, second: reviewer.optional() },
  reviewed: { by: reviewer, report },
  agent_chosen: { role, command: text, choice: agentChoice },
  waiting: { role, until_ms: amount, why: text },
  wait_over: { role },
  restarted: { role, trouble },
  unheard: { by: reviewer, trouble },
  halt_failed: failure,

  // A task's checks
  base_passed: { checks },
  checks_dropped: { checks },
  checks_added: {},
  obstructed: { problems: obstacles },
  /** With `is_deferred`, the project's checks may fail. */
  checked: { tree: text, checks, is_deferred: flag },
  /** With `goes_back`, the alerts are sent to the implementer. Without, they stay with the change. */
  alerted: { alerts, goes_back: flag },
  tree_changed: { by: changer, is_reviewed: flag },
  reviews_outdated: {},
  /** The verdict of `klique review`. */
  judged: { passed: flag },
  text_changed: { when: z.enum(['implementing', 'implemented', 'reviewed', 'committed']) },

  // A task's place on its branch
  task_added: { title: text, assignment },
  approved: { title: text, group: maybeText, summary: maybeText, must_wait: flag.optional() },
  queued: { behind: text },
  /** The task waits for the work of those with these addresses. */
  held_back: { behind: texts, why: z.enum(['report', 'checks']), detail: maybeText },
  clashed: {},
  /** All of `limit` places are taken. */
  crowded: { place, limit: amount },
  admitted: { place },
  replayed: { outcome: z.enum(['overridden', 'same', 'changed']), had_reviews: flag },
  replay_conflict: { paths: texts },
  hook_refused: { tail: text, log: text },
  committed: { commit: text, overrides },
  discarded: { why: z.enum(['skipped', 'reset', 'removed']) },
  closed_on_branch: { branch: text },
  skipped_as_merged: { delivery, is_extra: flag },
  reopened: {},
  /** The task's change of these paths goes into the commits of the tasks with these addresses. */
  folded: { paths: texts, into: texts },
  not_amended: { branch: text },
  comment_too_late: { comment: maybeText },
  commit_moved: { branch: text, commit: text },
  commit_lost: { branch: text, commit: text },
  rebased: { branch: text, base: text },

  // A delivery
  opened: { delivery, base: maybeText },
  pr_found: { delivery, url: maybeText },
  pr_replaced: { delivery, old: maybeText, url: maybeText },
  pr_closed: { delivery },
  stands_on_closed: { delivery, closed: delivery },
  stack_conflict: { delivery, base: text, paths: texts },
  branch_moved: { branch: text, tip: text },
  stack_outdated: { branch: text },
  rewound: { branch: text, commits: amount },
  fresh_checked: { branch: text, tip: text, checks, is_in_place: flag.optional() },
  fresh_failed: freshFailure.shape,
  published: { delivery, remote: maybeText, url: maybeText, is_new: flag, has_old_text: flag.optional() },
  kept: { delivery },
  /** `into` is given when klique made the merge. */
  merged: { delivery, into: maybeText },
  merged_unpushed: { branch: text },
  synced: { delivery, new_tip: maybeText },
  restacked: { delivery, base: maybeText, tasks: amount },
  nothing_to_sync: {},
  watching: { deliveries: z.array(delivery) },
  watch_over: { closed: z.array(delivery) },
  pr_seen: { delivery, status: prStatus },
  /** The problem is null when the forge answers again. */
  forge_trouble: { problem: maybeText },
  unchanged: { said: maybeText },
  replied: { delivery },
  sync_unfinished: {},
});

/** What happened, without when or to which task. */
export type Fact = z.infer<typeof fact>;

/** One line of a run's history. */
export const entrySchema = header.and(fact);
export type Entry = z.infer<typeof entrySchema>;
