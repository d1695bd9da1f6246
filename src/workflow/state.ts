import * as z from 'zod';

// Compiling a schema takes longer than the few parses that a command does.
z.config({ jitless: true });

// These schemas are the stored format. A change that old files do not satisfy needs a migration in the store.

const STAGES = ['planned', 'implementing', 'verifying', 'spec_review', 'quality_review', 'done'] as const;
export type Stage = (typeof STAGES)[number];

const texts = z.array(z.string());
const maybeText = z.string().nullable();
const reviewKinds = z.array(z.enum(['spec', 'quality', 'combined']));
const gateMode = z.enum(['gated', 'auto']);
const taskGateMode = z.enum([...gateMode.options, 'deferred']);

const reviewer = z.enum(['verifier', 'spec-reviewer', 'quality-reviewer', 'reviewer', 'final-reviewer']);
const role = z.enum(['implementer', ...reviewer.options]);
export const REVIEWERS = reviewer.options;
export type Reviewer = z.infer<typeof reviewer>;
export type Role = z.infer<typeof role>;

/** The number of one piece of work. It names a folder, and tells a late result from a current one. */
const op = z.int();

const question = z.object({
  id: z.string(),
  kind: z.enum([
    ...(['start', 'branch', 'after_pr', 'finish', 'fix', 'error'] as const),
    ...(['blocked', 'advance', 'review', 'fix_limit', 'task_gate', 'attention', 'base_red', 'budget'] as const),
  ]),
  text: z.string(),
  choices: texts,
});
export type Question = z.infer<typeof question>;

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
  /** The person attached at a gate. If no file changes, the task goes back to how it stood. */
  z.object({
    kind: z.literal('visit'),
    question,
    phase: z.enum(STAGES),
    standing,
    passed: z.array(reviewer),
  }),
]);
export type Restart = z.infer<typeof restart>;

/** Which of a role's agents: its own, the one for when that is at a limit, or the stronger one for the last fix round. */
const seat = z.enum(['own', 'fallback', 'escalated']);
export type Seat = z.infer<typeof seat>;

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
export type Footing = z.infer<typeof footing>;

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

  /** The first of the paths that differ from the base, and the number of all. */
  files: texts,
  file_count: z.int(),
});
export type TaskSnapshot = z.infer<typeof snapshot>;

const review = z.object({ by: reviewer, tree: z.string(), approved: z.boolean(), issues: texts, notes: texts });
export type Review = z.infer<typeof review>;

/** What klique knows about a task while it is under way. */
const work = z.object({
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
});
export type Work = z.infer<typeof work>;

/** What is kept of it once the task is committed. */
export const evidenceSchema = work.pick({ checks: true, reviews: true });

/** What the workflow needs of a task's text. */
const taskFacts = z.object({
  id: z.string(),
  address: z.string(),
  title: z.string(),
  occurrence: z.int(),
  /** Such as "Phase 1: Parser". */
  group: maybeText,
  /** A hash of the text under the heading. */
  fingerprint: z.string(),
  paths: texts,
  writes_files: z.boolean(),
  checks: texts,
  outward: texts,
  ends_red: z.boolean(),
  /** In place of the config's. */
  reviews: reviewKinds.nullable().default(null),
  marked_done: z.boolean(),
  /** Why it cannot start without the person. */
  hold: maybeText,
  /** Tasks of one batch are independent of each other, and one of the batch `*` of all, apart from `depends_on`. */
  batch: maybeText,
  depends_on: texts,
});
export type TaskFacts = z.infer<typeof taskFacts>;

const task = taskFacts.extend({
  /** Never changes and is never reused, whatever happens to the id and the title. */
  key: z.string(),
  delivery: z.string(),
  /** The delivery that the plan has moved it to. It goes there once it has neither work nor a commit on this branch. */
  moves_to: maybeText.default(null),
  /** For one that is not in the plan: a delivery's final review, the findings of that, or what `klique fix` added. */
  extra: z.object({ kind: z.enum(['final_review', 'findings', 'fix']), text: z.string() }).nullable(),
  /** What says that it is done, apart from the plan in the checkout: the tracker on its branch, tasks.json, or a merge. */
  closed_by: z.enum(['branch', 'section', 'merge']).nullable(),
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
  summary: maybeText,
  unverified: texts,
  overrides: texts,
  /** Its deferred gate. Nothing that holds the task is pushed while this is open. */
  approval: question.nullable(),
  /** What the person said there, until its implementer has it. */
  comment: maybeText,
  /** The commit that it had before its branch was rewound. It is replayed in place of being built. */
  carried: z.object({ commit: z.string(), overrides: texts }).nullable(),
  replays: z.int(),
  work: work.nullable(),
});
export type Task = z.infer<typeof task>;
export type ActiveTask = Task & { work: Work };

const base = z.object({ name: z.string(), commit: z.string() });
const pullRequest = z.object({ number: z.int().nullable(), url: maybeText });

const delivery = z.object({
  id: z.string(),
  /** The heading of its PR section. Null when the plan has none. */
  section: maybeText,
  /** Of its pull request. */
  title: z.string(),
  /** These two are as tasks.json last gave them. */
  blocked_by: texts,
  marked: z.enum(['pending', 'in_progress', 'completed']),
  /** tasks.json has been read. Until then each section is blocked by the one before it in the plan. */
  is_tracked: z.boolean().default(false),
  branch: z.string(),
  named: z.boolean(),
  /** Why the last name could not be used. */
  name_problem: maybeText,
  worktree: z.string(),
  /** Where its own commits begin, and the deliveries that this holds. Null until a section has been opened. */
  base: base.nullable(),
  stacked_on: texts,
  /** The branch's commit after the last task. Null until the delivery has begun. */
  tip: maybeText,
  /** The project's commands that failed before the first task. Null until they have run. */
  red_at_base: texts.nullable(),
  /** The project's checks do not block, until they pass again or the task with this key comes. */
  deferred: z.object({ until: maybeText }).nullable(),
  /** The project's commands that are known to pass on a commit. */
  verified: z.object({ commit: z.string(), commands: texts }).nullable(),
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
  merged: z.boolean(),
  /** klique's own `completed` in tasks.json. Without it, a `completed` there is someone else's word. */
  record: z.enum(['due', 'done']).nullable(),
  /** It has just been delivered, and `after_pr` has yet to say whether the run goes on. */
  is_last_out: z.boolean(),
  /** A task of it, or one that it builds on, has been reopened. Its commits are taken off, and then its base is moved. */
  rewind: z.enum(['comment', 'all', 'restack']).nullable(),
  /** Its `branch`, `finish` or `after_pr` question. */
  question: question.nullable(),
  /** What `klique sync` or `klique fix` still wants of it. */
  errand: z.enum(['sync', 'update']).nullable(),
  /** Text from the forge that waits for the person to read it. */
  feedback: z.object({ text: z.string(), question: question.nullable() }).nullable(),
});
export type Delivery = z.infer<typeof delivery>;

/** Work on a delivery as a whole. There is one at a time, and none while a task is under way. */
const job = z.object({
  kind: z.enum(['open', 'publish', 'merge', 'record', 'sync', 'rewind']),
  op,
  delivery: z.string(),
  question: question.nullable(),
});
export type Job = z.infer<typeof job>;

export const agentSpec = z.object({
  /** As shown to the person. */
  command: z.string(),
  argv: texts,
  env: z.record(z.string(), z.string()),
  adapter: z.string(),
});
export type AgentSpec = z.infer<typeof agentSpec>;

const agentStage = z.enum(['implementing', 'verifying', 'spec_review', 'quality_review']);
const afterPr = z.enum(['ask', 'stop', 'continue']);

const settings = z.object({
  agents: z.record(agentStage, agentSpec),
  fallbacks: z.partialRecord(agentStage, agentSpec),
  escalation: agentSpec.nullable(),
  budget: z.object({ usd: z.number(), tokens: z.number(), minutes: z.number() }).partial(),
  retry_seconds: z.number(),
  keep_awake: z.boolean(),
  auto_verify: z.boolean(),
  verify_prompt: maybeText,
  verify: texts,
  setup: texts,
  reviews: reviewKinds,
  parallel: z.int(),
  look_ahead: z.int(),
  task_gate_mode: taskGateMode,
  fix_gate_mode: gateMode,
  max_fix_rounds: z.int(),
  commit_style: z.enum(['plan', 'impl']),
  final_review: z.boolean(),
  tracking_file: z.boolean(),
  after_pr: afterPr,
  context: z.enum(['task', 'pr']),
  push_remote: maybeText,
  pr_remote: maybeText,
  forge: z.enum(['github', 'gitea', 'forgejo']).nullable(),
  forge_url: z.object({ url: z.string(), from_repo: z.boolean() }).nullable(),
  pr_command: maybeText,
  command_timeout_seconds: z.number(),
  idle_timeout_seconds: z.number(),
  /** A command from the repository's config has to be agreed to like any other. */
  notify: z.object({ command: z.string(), from_repo: z.boolean() }).optional(),
  desktop_notifications: z.boolean().optional(),
});
export type Settings = z.infer<typeof settings>;

export const flagsSchema = z
  .object({
    program: z.string(),
    branch: z.string(),
    base: z.string(),
    gate: taskGateMode,
    parallel: z.int().min(1),
    look_ahead: z.int().min(0),
    yes: z.boolean(),
    open_pr: z.boolean(),
    draft: z.boolean(),
    after_pr: afterPr,
    headless: z.boolean(),
    items: z.boolean(),
    optional: z.boolean(),
  })
  .partial();
export type Flags = z.infer<typeof flagsSchema>;

/** `tokens` is without those read from a cache, and `ms` is the agents' time. */
const spent = z.object({ usd: z.number(), tokens: z.number(), ms: z.number() });
export type Spent = z.infer<typeof spent>;

const mode = z.enum(['running', 'paused', 'stopped', 'finished']);

export const runSchema = z.object({
  id: z.string(),
  /** The person's checkout. */
  repo: z.string(),
  /** The plan's path as shown: relative to the checkout when it lies inside. */
  name: z.string(),
  topic: z.string(),
  base,
  /** The remotes that git would use where the config names none, and every remote's URL without its password. */
  remotes: z.object({ push: maybeText, pr: maybeText, urls: z.record(z.string(), z.string()) }),
  /** Begun with --fresh, so no earlier work on the plan counts. */
  is_fresh: z.boolean(),
  /** The folder for this run's worktrees. */
  worktrees: z.string(),
  mode,
  /** Ops that may still finish while the run is paused. */
  finishing: z.array(op),
  flags: flagsSchema,
  /** The key of the one task that was asked for. */
  only: maybeText,
  /** The id of the one PR section that was asked for. */
  only_pr: maybeText,
  /** The last `klique sync` or `klique fix`. With `back_to`, the run runs for that alone and then returns to that mode. */
  errand: z.object({ status: z.enum(['under_way', 'done', 'dropped']), back_to: mode.nullable() }).nullable(),
  job: job.nullable(),
  /** By an agent's command: until when it is not to be started, and how often in a row its turn has broken off. */
  limits: z.record(z.string(), z.object({ until_ms: z.number(), why: z.string(), tries: z.int() })),
  spent,
  /** What had been spent when the person last allowed the budget afresh. */
  budget_from: spent,
  /** The agents that have ended an attempt without telling what it cost. */
  unpriced: texts,
  /** The person answered `auto` at a gate. */
  auto_gate: z.boolean(),
  settings,
  /** Facts for the start question that are not in the plan or the config. */
  remarks: texts,
  confirmed: z.boolean(),
  /** Every command that the person has agreed to. */
  approved: texts,
  question: question.nullable(),
  /** Each comes after those that block it. */
  deliveries: z.array(delivery),
  /** In plan order, with stale ones last. */
  tasks: z.array(task),
  last_op: z.int(),
  last_entry: z.int(),
});
export type Run = z.infer<typeof runSchema>;

export interface State {
  last_question: number;
  /** By the plan's absolute path. */
  plans: Record<string, Run>;
}

export const entrySchema = z.object({
  seq: z.int(),
  at: z.string(),
  event: z.enum([
    'run',
    'stage',
    'checks',
    'report',
    'setback',
    'question',
    'answer',
    'approved',
    'commit',
    'delivery',
    'wait',
    'replay',
    'note',
    'warning',
  ]),
  /** The task's address at that time, and its key. */
  task: maybeText,
  key: maybeText,
  text: z.string(),
  detail: maybeText,
});

/** One line of a run's history. */
export type Entry = z.infer<typeof entrySchema>;
