import * as z from 'zod';
import { alertMemory, alerts } from './alerts.ts';
import { maybeText, reviewKinds, STAGES, texts } from './common.ts';
import { foldPart } from './delivery.ts';
import { agentNotes, assignment, overrides } from './outcomes.ts';
import { question } from './question.ts';
import { type Work, work } from './work.ts';

/**
 * An earlier task, by its address. `via` is the file or the name that links the two.
 * `order` is for showing a task that has no list, and is never stored.
 */
const need = z.object({
  address: z.string(),
  kind: z.enum(['stated', 'file', 'name', 'mention', 'order']),
  via: maybeText,
});
export type Need = z.infer<typeof need>;

/** What the workflow needs of a task's text. */
export const taskFacts = z.object({
  id: z.string(),
  address: z.string(),
  title: z.string(),
  occurrence: z.int(),
  /** The heading of the task's group, such as "Phase 1: Parser". */
  group: maybeText,
  /** A hash of the text under the heading. */
  fingerprint: z.string(),
  /** A hash of what the plan says for all tasks, and for those of its group. */
  context: z.string().optional(),
  paths: texts,
  writes_files: z.boolean(),
  checks: texts,
  outward: texts,
  ends_red: z.boolean(),
  /** The boxes that the plan leaves for the person's own verification. */
  to_verify: texts.default([]),
  /** The reviews that the plan sets for this task, in place of the config's. */
  reviews: reviewKinds.nullable().default(null),
  marked_done: z.boolean(),
  /** Why the task cannot start without the person. */
  hold: maybeText,
  /** Tasks of one batch are independent of each other, and one of the batch `*` of all, apart from `depends_on`. */
  batch: maybeText,
  depends_on: texts,
  /** What `--fast` takes the task to need, directly. Null when its text gives nothing to go by. */
  needs: z.array(need).nullable().default(null),
  /** The number of tasks in the longest chain that begins with this one. */
  chain: z.int().default(0),
});
export type TaskFacts = z.infer<typeof taskFacts>;

export const task = taskFacts.extend({
  /** The key never changes and is never reused, whatever happens to the id and the title. */
  key: z.string(),
  delivery: z.string(),
  /** The delivery that the plan has moved it to. It goes there once it has neither work nor a commit on this branch. */
  moves_to: maybeText.default(null),
  /** A task that is not in the plan is a delivery's final review, findings on the delivery, or what `klique fix` added. */
  extra: z
    .object({
      kind: z.enum(['final_review', 'findings', 'fix']),
      assignment: assignment.nullable(),
      from: z.literal('fresh_check').optional(),
    })
    .nullable(),
  /** What says that the task is done, apart from the plan in the checkout: the tracker on its branch, tasks.json, a merge, or a review's verdict. */
  closed_by: z.enum(['branch', 'section', 'merge', 'verdict']).nullable(),
  phase: z.enum(STAGES),
  stale: z.boolean(),
  skipped: z.boolean(),
  /** The person marked it done before its turn came. */
  done_by_hand: z.boolean(),
  verify_attempts: z.int(),
  last_verify_result: z.enum(['passed', 'failed', 'no checks', 'deferred']).nullable(),
  started_at: maybeText,
  completed_at: maybeText,
  commit: maybeText,
  /** The fingerprint of the text that its commit was built and reviewed by. */
  built_from: maybeText.default(null),
  /** The task's text was changed or removed while an agent was at work, so that may not be the person's doing. */
  edited_under_agent: z.boolean().optional(),
  summary: maybeText,
  unverified: texts,
  notes: agentNotes,
  /** Those that hold for its last inspected tree, or for its commit. */
  alerts,
  alert_memory: alertMemory,
  overrides,
  /** The question of the task's deferred gate. No branch that has the task is pushed while this is open. */
  approval: question.nullable(),
  /** The person's comment at that gate, until the implementer has it. */
  comment: maybeText,
  /** The commit that it had before its branch was rewound. It is replayed in place of being built. */
  carried: z.object({ commit: z.string(), overrides, fold: foldPart.optional() }).nullable(),
  /** A fold has moved a change into its commit or out of it, which may have left that empty. */
  is_folded: z.boolean().default(false),
  /** The files that a final review's report named with `--fold`. */
  fold_paths: texts.default([]),
  replays: z.int(),
  work: work.nullable(),
});
export type Task = z.infer<typeof task>;
export type ActiveTask = Task & { work: Work };
