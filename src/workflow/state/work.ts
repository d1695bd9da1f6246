import * as z from 'zod';
import { maybeText, op, question, STAGES, texts } from './common.ts';

const reviewer = z.enum(['verifier', 'spec-reviewer', 'quality-reviewer', 'reviewer', 'final-reviewer']);
const role = z.enum(['implementer', ...reviewer.options]);
export const REVIEWERS = reviewer.options;
export type Reviewer = z.infer<typeof reviewer>;
export type Role = z.infer<typeof role>;

const standing = z.enum(['open', 'reviewed', 'approved', 'overridden']);

const checkResult = z.object({
  command: z.string(),
  scope: z.enum(['task', 'project']),
  passed: z.boolean(),
  /** How it ended, as in "exit status 1". */
  ending: z.string(),
  /** The last lines of a failure. `log` has it all. */
  tail: z.string(),
  log: z.string(),
});
export type CheckResult = z.infer<typeof checkResult>;

/** Why a task went back to its implementer. */
const feedback = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('checks'), failed: z.array(checkResult) }),
  z.object({ kind: z.literal('obstacles'), problems: texts }),
  z.object({ kind: z.literal('review'), by: reviewer, issues: texts, notes: texts }),
  z.object({ kind: z.literal('hook'), tail: z.string(), log: z.string() }),
  z.object({ kind: z.literal('comment'), text: z.string() }),
]);
export type Feedback = z.infer<typeof feedback>;

/** Why an agent is started again within one stage. */
const restart = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('reminder'), problem: maybeText }),
  z.object({ kind: z.literal('interrupted') }),
  z.object({ kind: z.literal('retry'), trouble: maybeText }),
  z.object({ kind: z.literal('tampered') }),
  z.object({ kind: z.literal('nudge') }),
  z.object({ kind: z.literal('text_changed') }),
  /** The person attached at a gate. If no file changes, the task goes back to how it stood. */
  z.object({
    kind: z.literal('visit'),
    question,
    phase: z.enum(STAGES),
    standing,
    passed: z.array(reviewer),
    /** The task's text has changed meanwhile, so those reviews no longer hold. */
    is_outdated: z.boolean().optional(),
  }),
]);
export type Restart = z.infer<typeof restart>;

/** Which of a role's agents: its own, the one for when that is at a limit, or the stronger one for the last fix round. */
const seat = z.enum(['own', 'fallback', 'escalated']);
export type AgentChoice = z.infer<typeof seat>;

const agentStep = z.object({
  kind: z.literal('agent'),
  op,
  role,
  seat,
  /** It starts no sooner, because of a limit or an API error. Null once it has. */
  wait: z.object({ until_ms: z.number(), why: z.string() }).nullable(),
  restart: restart.nullable(),
  /** The conversation to continue. */
  session: maybeText,
  /** Automatic restarts in this stage. */
  reminders: z.int(),
  has_tampered: z.boolean(),
  held: z.boolean(),
});
export type AgentStep = z.infer<typeof agentStep>;

/** The checked snapshot of another task that is not committed yet, and that task's own base. */
const footing = z.object({ key: z.string(), base: z.string(), tree: z.string() });
export type ParentWork = z.infer<typeof footing>;

const step = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('begin'), op }),
  z.object({ kind: z.literal('base_check'), op }),
  agentStep,
  z.object({ kind: z.literal('check'), op }),
  z.object({ kind: z.literal('gate'), op }),
  /** It is ready to be committed, once the tasks before it are. */
  z.object({ kind: z.literal('queue'), op }),
  /** With no footing, onto the branch's tip. */
  z.object({ kind: z.literal('replay'), op, on: footing.nullable() }),
  z.object({ kind: z.literal('commit'), op }),
  z.object({ kind: z.literal('discard'), op, why: z.enum(['skipped', 'reset', 'removed', 'reviewed']) }),
]);
export type Step = z.infer<typeof step>;

const snapshot = z.object({
  /** What would be committed. */
  tree: z.string(),
  /** Stands for the change alone, so it stays the same when only other files of the base differ. */
  digest: z.string().optional(),
  /** What the person's own commit hook, such as a formatter, made of it. That needs checks, and no reviewer. */
  after_hook: z.string().optional(),
  /** The first of the paths that differ from the base, and the number of all. */
  files: texts,
  file_count: z.int(),
});
export type TaskSnapshot = z.infer<typeof snapshot>;

const review = z.object({ by: reviewer, tree: z.string(), approved: z.boolean(), issues: texts, notes: texts });
export type Review = z.infer<typeof review>;

/** What klique knows about a task while it is under way. */
export const work = z.object({
  step,
  question: question.nullable(),
  /** Set from `stop` until the task's processes have ended. */
  halt: op.nullable(),
  worktree: z.string(),
  /** For a task that runs beside others: its worktree's number, and the branch that it has there until it is committed. */
  slot: z.object({ number: z.int(), branch: z.string() }).nullable(),
  base: maybeText,
  /** What its base is, when it runs ahead of another task. */
  on: footing.nullable(),
  /** Its base has all that the delivery's branch has. */
  is_current: z.boolean(),
  /** The outcome of its last replay. The next op puts `tree` in the worktree, in place of `from`. */
  replayed: z.object({ op, from: z.string(), tree: z.string(), conflicts: texts }).nullable(),
  /** It passed a deferred gate, so the person is asked once it is committed. */
  owes_approval: z.boolean(),
  /** A commit was begun and has not told how it ended. Nothing else may land on top of what it may have left. */
  may_have_landed: z.boolean().default(false),
  snapshot: snapshot.nullable(),
  checks: z.array(checkResult),
  /** Each reviewer's latest review. */
  reviews: z.array(review),
  /** Those whose approval stands. */
  passed: z.array(reviewer),
  waived: z.array(reviewer),
  /** How far the change has come since its implementer last ran. */
  standing,
  feedback: feedback.nullable(),
  /** Times that it went back with nobody asked, since the person last said to go on. */
  fix_rounds: z.int(),
  /** Times in a row that a commit found a changed tree. */
  rechecks: z.int(),
  /** The person's words, by the op during which they came. They win over the task's text. */
  amendments: z.array(z.object({ op, text: z.string() })),
  /** The implementer's conversation, and the agent that it is with. */
  session: maybeText,
  seat,
  /** The last attempt that the run's `spent` includes. */
  counted: op,
  fix_summary: maybeText,
  /** The task's text has changed since its implementer was briefed. */
  has_new_text: z.boolean().default(false),
  /** The person's commit message, given when a hook had refused another. */
  given_message: maybeText.optional(),
});
export type Work = z.infer<typeof work>;

/** What is kept of it once the task is committed. */
export const evidenceSchema = work.pick({ checks: true, reviews: true });
