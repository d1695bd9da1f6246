import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { orElse } from '../errors.ts';
import { PLANS_FOLDER } from '../project/plans/discovery.ts';
import { tasksJsonPath } from '../project/trackers/tasks-json/tasks-json.ts';
import { parseWithSchema, readIfPresent, writeDurably } from '../system/files.ts';
import { entriesOf } from '../system/folders.ts';
import { sandboxSchema } from '../workflow/state/sandbox.ts';
import { channelsSchema } from '../workflow/state/settings.ts';
import { agentSpec } from '../workflow/state.ts';
import type { Home } from './home.ts';

const words = z.array(z.string());

const findings = z.array(
  z.object({ line: z.int(), severity: z.enum(['error', 'warning']), message: z.string(), cure: z.string() }),
);

const revisionSchema = z.object({
  /** The plan's absolute path, and that of the planner's copy from its worktree's root. */
  path: z.string(),
  copy: z.string(),
  /** The other files that make up the plan, by their path in the checkout. The text of a missing one is null. */
  others: z.array(z.object({ name: z.string(), text: z.string().nullable() })),
  /** The folders in which its tasks are files. */
  taskFolders: words,
  /** The package that it speaks from. */
  folder: z.string(),
  form: z.enum(['prs', 'headings', 'other']),
  /** What was wrong with it already, which is not the planner's to put right. */
  findings,
  /** The tasks that a run has begun or committed. */
  begun: words,
});
export type Revision = z.infer<typeof revisionSchema>;

/** What a planner is to write, and from what. */
export const planGoalSchema = z.object({
  repo: z.string(),
  commit: z.string(),
  feature: z.string(),
  /** The person chose the feature's name, so the planner's own choice does not count. */
  isNamed: z.boolean(),
  idea: z.string().nullable(),
  source: z
    .object({
      name: z.string(),
      text: z.string(),
      /** The source and the files that it points to, by their path in the checkout. */
      files: words,
      /** The tasks of an old plan, which the new one has to keep. */
      tasks: z.array(z.object({ id: z.string(), title: z.string(), done: z.boolean(), isItem: z.boolean() })),
    })
    .nullable(),
  /** With this, the source is changed in place. */
  revision: revisionSchema.nullable().default(null),
});
export type PlanGoal = z.infer<typeof planGoalSchema>;

/** The goal, and the config as it was when the person agreed. */
const planRequestSchema = planGoalSchema.extend({
  agent: agentSpec,
  verify: words,
  allowChecks: words,
  maxFixRounds: z.int(),
  idleMs: z.number(),
  timeoutMs: z.number(),
  sandbox: sandboxSchema.nullable().default(null),
  /** The first wait after an API error. */
  retryMs: z.number().default(60_000),
  notify: channelsSchema,
});
export type PlanRequest = z.infer<typeof planRequestSchema>;

const outcomeSchema = z.object({
  status: z.enum(['written', 'unchanged', 'failed', 'cancelled']),
  /** The planner's summary, or why there is no plan. */
  message: z.string(),
  /** The finished plan, by its path in the checkout. */
  plan: z.string().nullable().default(null),
  prs: z.array(z.object({ id: z.string(), title: z.string(), tasks: z.int() })).default([]),
  /** The absolute path of a plan that is not finished. */
  draft: z.string().nullable().default(null),
  findings: findings.default([]),
  /** The file beside the plan that has the planner's assumptions. */
  notes: z.string().nullable().default(null),
  /** The files that a revision changed. `old` is the path of a copy from just before, or null for a new file. */
  changes: z.array(z.object({ path: z.string(), old: z.string().nullable(), diff: z.string() })).default([]),
});
export type Outcome = z.infer<typeof outcomeSchema>;

const progressSchema = z.object({
  attempt: z.int().default(1),
  fixRounds: z.int().default(0),
  reminders: z.int().default(0),
  session: z.string().nullable().default(null),
  /** The last attempts broke off at a limit or an API error, so this one starts no sooner than `untilMs`. */
  outage: z
    .object({ cause: z.enum(['limit', 'api']), tries: z.int(), untilMs: z.number() })
    .nullable()
    .default(null),
  /** What this attempt is told, beyond the first one's brief. */
  feedback: z.string().default(''),
  /** The stamps of the worktree's plans and uncommitted files before the planner came. Null until it is made. */
  before: z.record(z.string(), z.string()).nullable().default(null),
  news: words.default([]),
  /** What a dialog of the planner's asks. */
  asking: z.string().nullable().default(null),
  /** What the planner has reported `blocked` with. No agent runs while it is open. */
  question: z.object({ id: z.string(), text: z.string() }).nullable().default(null),
  /** `answer` is null where the person left it to the planner. */
  answers: z.array(z.object({ question: z.string(), answer: z.string().nullable() })).default([]),
  /** What it has said of the plan in all rounds, since that of a fix round tells only of the fix. */
  summaries: words.default([]),
  assumptions: words.default([]),
  /** It has asked a question, and so no longer ends with the command that started it. */
  isDetached: z.boolean().default(false),
  isStopped: z.boolean().default(false),
  outcome: outcomeSchema.nullable().default(null),
  /** The planner's agent, session and worktree are gone. */
  isOver: z.boolean().default(false),
});
export type Progress = z.infer<typeof progressSchema>;

export function makeOutcome(fields: z.input<typeof outcomeSchema>): Outcome {
  return outcomeSchema.parse(fields);
}

/** The folder of one planner. The engine writes it, and the client follows it. */
export class DraftFolder {
  /** This names the planner's tmux session and its environment, and marks its processes. */
  readonly key: string;
  /** A client holds this while it follows the planner, so the engine can tell when it was killed. */
  readonly clientLock: string;
  /** This file is there once the person has been told how it ended. */
  readonly toldMark: string;
  /** Copies of what the planner wrote besides the plan. */
  readonly leftovers: string;
  /** Copies of the files that a revision replaces, from just before it does. */
  readonly oldTexts: string;
  /** Copies of files that changed only in the person's own folder, as they were when the revision began. */
  readonly textsAtStart: string;

  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    this.key = `planner_${id}`;
    this.clientLock = this.path('client.lock');
    this.toldMark = this.path('told');
    this.leftovers = this.path('other-files');
    this.oldTexts = this.path('old');
    this.textsAtStart = this.path('at-start');
  }

  static all(home: Home): DraftFolder[] {
    return entriesOf(home.path('drafts'))
      .map(({ name }) => new DraftFolder(home, name))
      .filter((folder) => existsSync(folder.path('order.json')));
  }

  path(...parts: string[]): string {
    return this.home.path('drafts', this.id, ...parts);
  }

  worktreeFor({ repo }: PlanRequest): string {
    return this.path('worktree', basename(repo));
  }

  /** Returns null if another version wrote it, or a power cut damaged it. */
  read(): { order: PlanRequest; progress: Progress } | null {
    const textOf = (name: string) => orElse(() => readIfPresent(this.path(name)) ?? '{}', null);
    const order = parseWithSchema(textOf('order.json'), planRequestSchema);
    const progress = parseWithSchema(textOf('progress.json'), progressSchema);
    return order && progress && { order, progress };
  }

  write(name: 'order' | 'progress', value: PlanRequest | Progress): void {
    writeDurably(this.path(`${name}.json`), JSON.stringify(value));
  }
}

/** The plan that a planner works on, as people see it. */
export function planOf({ feature, source, revision }: PlanGoal): string {
  return revision && source ? source.name : planPathOf(feature);
}

export function planPathOf(feature: string): string {
  return `${PLANS_FOLDER}/${feature}/plan.md`;
}

/** An old tasks.json counts too, since the new plan would inherit its progress. */
export function hasPlan(repo: string, feature: string): boolean {
  const plan = join(repo, planPathOf(feature));
  return existsSync(plan) || existsSync(tasksJsonPath(plan));
}

/** The feature's name, and then those to use when it is taken. */
export function* namesLike(feature: string): Generator<string, never> {
  yield feature;
  for (let number = 2; ; number++) yield `${feature}-${number}`;
}
