import * as z from 'zod';
import { maybeText, op, STAGES, texts } from './common.ts';
import { agentChoice, checks, feedback, review, reviewer, role } from './outcomes.ts';
import { question } from './question.ts';
import { variants } from './unions.ts';

const reviewState = z.enum(['open', 'reviewed', 'approved', 'overridden']);

/** Why an agent is started again within one stage. */
const restart = variants({
  reminder: { problem: maybeText },
  interrupted: {},
  /** `trouble` is the `blocked` question that led to it. Format 1 kept only its text. */
  retry: { trouble: z.union([question, maybeText]) },
  tampered: {},
  nudge: {},
  /** The work of the earlier tasks that the implementer asked for has come in. */
  needs_met: {},
  text_changed: {},
  /** The person attached at a gate. If no file changes, the task goes back to how it stood. */
  visit: {
    question,
    phase: z.enum(STAGES),
    standing: reviewState,
    passed: z.array(reviewer),
    /** The task's text has changed meanwhile, so those reviews no longer hold. */
    is_outdated: z.boolean().optional(),
  },
});
export type Restart = z.infer<typeof restart>;

const agentStep = {
  op,
  role,
  seat: agentChoice,
  /** The agent starts no sooner, because of a limit or an API error. This is null once it has started. */
  wait: z.object({ until_ms: z.number(), why: z.string() }).nullable(),
  restart: restart.nullable(),
  /** The conversation to continue. */
  session: maybeText,
  /** Automatic restarts in this stage. */
  reminders: z.int(),
  has_tampered: z.boolean(),
  held: z.boolean(),
  /** The person's last answer to a permission request, which whoever watches the agent hands over. */
  answer: z.object({ request: z.string(), choice: z.string(), text: maybeText }).optional(),
  /** A reviewer who reads the same files meanwhile. If it gives no report, its review follows in turn. */
  second: z.object({ op, role: reviewer }).nullable().default(null),
};

/** The checked snapshot of another task that is not committed yet, and that task's own base. */
const parentWork = z.object({
  key: z.string(),
  base: z.string(),
  tree: z.string(),
  /** Only its change is taken, and put on the branch's tip. Under look-ahead it comes with all that it stands on. */
  joins_tip: z.boolean().optional(),
});
export type ParentWork = z.infer<typeof parentWork>;
/** In plan order. An older state has one, or null. */
const parents = z.union([z.array(parentWork), parentWork.nullable().transform((one) => (one ? [one] : []))]);

/** The earlier tasks that a task cannot go on without, by what its implementer or its checks have shown. */
const awaited = z.object({ keys: texts, why: z.enum(['report', 'checks']) });
export type Awaited = z.infer<typeof awaited>;

const step = variants({
  begin: { op },
  base_check: { op },
  agent: agentStep,
  check: { op },
  gate: { op },
  /** The task is ready to be committed, once the tasks before it are. */
  queue: { op },
  wait: { op, awaited },
  /** With nothing in `on`, the task is replayed onto the branch's tip. `on` and `lacks` then become the task's. */
  replay: { op, on: parents, lacks: texts.default([]), awaited: awaited.nullable().default(null) },
  commit: { op },
  discard: { op, why: z.enum(['skipped', 'reset', 'removed', 'reviewed']) },
});
export type Step = z.infer<typeof step>;
export type AgentStep = Extract<Step, { kind: 'agent' }>;

const snapshot = z.object({
  /** What would be committed. */
  tree: z.string(),
  /** Stands for the change alone, so it stays the same when only other files of the base differ. */
  digest: z.string().optional(),
  /** What the person's own commit hook, such as a formatter, made of `tree`. That needs checks, and no reviewer. */
  after_hook: z.string().optional(),
  /** The settings that its alerts were raised under. */
  inspected_with: z.string().optional(),
  /** The first of the paths that differ from the base, and the number of all. */
  files: texts,
  file_count: z.int(),
});
export type TaskSnapshot = z.infer<typeof snapshot>;

const round = z.object({
  number: z.int(),
  why: feedback,
  /** The task's base, and its snapshots before and after the round. `to` is null for as long as it is not known. */
  base: maybeText,
  from: maybeText,
  to: maybeText,
  /** No brief shows the lines of `from`. */
  may_hold_secret: z.boolean(),
  /** What the implementer said of the round. */
  summary: maybeText,
});
export type Round = z.infer<typeof round>;

/** What klique knows about a task while it is under way. */
export const work = z.object({
  step,
  question: question.nullable(),
  /** The op that ends the task's processes after `klique stop`. */
  halt: op.nullable(),
  worktree: z.string(),
  /** For a task that runs beside others: its worktree's number, and the branch that it has there until it is committed. */
  slot: z.object({ number: z.int(), branch: z.string() }).nullable(),
  base: maybeText,
  /** The uncommitted work that the task builds on. */
  on: parents,
  /** The keys of the earlier tasks whose work is not in its base. */
  lacks: texts.default([]),
  /** Its checked work, for as long as later tasks may build on that. With `clashes`, it conflicts with earlier work. */
  offer: parentWork.pick({ base: true, tree: true }).extend({ clashes: z.boolean() }).nullable().default(null),
  /** The step has `asked` for a place among the implementers or the checks, or has been told to wait for one. */
  place: z.enum(['asked', 'awaited']).nullable().default(null),
  /** The task's base has all that the delivery's branch has. */
  is_current: z.boolean(),
  /** The outcome of its last replay. The next op puts `tree` in the worktree, in place of `from`. */
  replayed: z.object({ op, from: z.string(), tree: z.string(), conflicts: texts }).nullable(),
  /** The task passed a deferred gate, so the person is asked once it is committed. */
  owes_approval: z.boolean(),
  /** A commit was begun and has not told how it ended. Nothing else may land on top of what it may have left. */
  may_have_landed: z.boolean().default(false),
  snapshot: snapshot.nullable(),
  checks,
  /** The files on which `checks` ran, if they all passed. */
  passed_on: snapshot.pick({ tree: true, digest: true }).nullable().default(null),
  /** Each reviewer's latest review. */
  reviews: z.array(review),
  /** The reviewers whose approval still counts. */
  passed: z.array(reviewer),
  waived: z.array(reviewer),
  /** How far the change has come since its implementer last ran. */
  standing: reviewState,
  feedback: feedback.nullable(),
  /** Its last few fix rounds, whoever asked for them. */
  rounds: z.array(round).default([]),
  /** Times that it went back with nobody asked, since the person last said to go on. */
  fix_rounds: z.int(),
  /** Times in a row that a commit found a changed tree. */
  rechecks: z.int(),
  /** The person's words, by the op during which they came. They win over the task's text. */
  amendments: z.array(z.object({ op, text: z.string() })),
  /** The implementer's conversation, and the agent that it is with. */
  session: maybeText,
  seat: agentChoice,
  /** The last attempt that the run's `spent` includes. */
  counted: op,
  fix_summary: maybeText,
  /** The task's text has changed since its implementer was briefed. */
  has_new_text: z.boolean().default(false),
  /** The person's commit message, given when a hook had refused another. */
  given_message: maybeText.optional(),
});
export type Work = z.infer<typeof work>;

/** What is kept of a task's work once it is committed. */
export const evidenceSchema = work
  .pick({ checks: true, reviews: true, rounds: true })
  .extend({ snapshot: snapshot.nullable().default(null) });
export type Evidence = z.infer<typeof evidenceSchema>;
