import type { Failure } from '../errors.ts';
import type { Reading } from './state/agreement.ts';
import type { Fold } from './state/delivery.ts';
import type { PermissionRequest } from './state/question.ts';
import type {
  Alert,
  CheckResult,
  Delivery,
  Flags,
  GitChange,
  Override,
  ParentWork,
  PrStatus,
  QueueEntry,
  QueueWait,
  Report,
  Review,
  Run,
  Sign,
  TaskSnapshot,
} from './state.ts';

export const MOVES = ['advance', 'back', 'retry', 'skip', 'done', 'reset'] as const;
export type Move = (typeof MOVES)[number];

export type { OutlineDelivery, OutlineTask, Reading } from './state/agreement.ts';
export type { Report } from './state.ts';

/** What a commit's trailers say of its task. */
export interface CommitRecord {
  overrides: Override[];
  alerts?: Alert[];
}

/** A task's commit that was found on the branch before this run knew of it. */
export interface FoundCommit extends CommitRecord {
  address: string;
  commit: string;
  /** The commit is in the base, so the branch need not have it. */
  isMerged?: boolean;
}

/** A branch, here or on the remote, that holds tasks of a delivery. */
export type FoundBranch = Pick<Delivery, 'id' | 'branch' | 'pushed'> & { tip: string };

/** Where a task's commit is after the person has changed the branch. `commit` is null when it is gone. */
export interface Placement extends CommitRecord {
  key: string;
  commit: string | null;
}

export type RunSeed = Pick<
  Run,
  'id' | 'repo' | 'name' | 'topic' | 'base' | 'worktrees' | 'remarks' | 'asked' | 'is_fresh' | 'auto_gate'
> &
  Partial<Pick<Run, 'review'>>;

export type QueueRequest = Pick<QueueEntry, 'stack_on'>;

export interface RunRequest {
  type: 'run_requested';
  /** The seed is given for a new run, which replaces any that the plan had. */
  seed: RunSeed | null;
  found: FoundCommit[];
  branches?: FoundBranch[];
  remotes?: Run['remotes'];
  reading: Reading;
  flags: Flags;
  only: string | null;
  pr?: string | null;
  /** Lifts an earlier request's limit to one task or section. */
  whole?: boolean;
  /** The run is to wait for its turn. */
  queue?: QueueRequest | null;
  login?: string;
  site?: Run['site'];
}

/** A failed check or an open conversation on a pull request. */
export interface Point {
  /** One for a failure, and one for each message of a conversation. */
  keys: string[];
  /** Null where it was of no use to read it. */
  text: string | null;
  /** The least trusted of those who wrote it. A `bot` is one that the config names. */
  from: 'ci' | 'person' | 'bot' | 'outsider';
  conversation: string | null;
  /** The same check fails on the branch that the pull request goes into. */
  failsOnBase: boolean;
}

export type Action =
  | RunRequest
  | { type: 'plan_read'; reading: Reading }
  /** A change back to an earlier change's `before` cancels that one. `urls` are the remotes' addresses now. */
  | { type: 'git_changed'; changes: GitChange[]; urls: Run['remotes']['urls'] | null }
  | { type: 'answered'; id: string; choice: string; text: string | null }
  /** `expected`: what the person was shown that `advance` would do. */
  | { type: 'moved'; address: string; move: Move; text: string | null; expected?: string | null }
  | { type: 'paused'; why: 'asked' | 'environment_lost' }
  | { type: 'stopped' }
  | { type: 'queue_moved'; wait: QueueWait | null }
  /** The plan that the run is stacked on has a new run. */
  | { type: 'below_replaced'; id: string }
  | { type: 'queue_resumed' }
  | { type: 'limits_lifted' }
  | { type: 'sync_requested' }
  /** The person's own note needs no question. Text from the forge does. */
  | { type: 'fix_requested'; delivery: string; text: string; from: 'person' | 'forge'; keys?: string[] }
  | { type: 'watch_requested'; yes: boolean }
  /** `points` is null for a look that is not the watch's, which is only recorded. */
  | { type: 'pr_seen'; delivery: string; status: PrStatus; points: Point[] | null }
  | { type: 'forge_troubled'; problem: string | null }
  /** `refusal`: why the forge will never take the reply. */
  | { type: 'replied'; delivery: string; task: string; conversation: string; refusal?: string }
  | { type: 'visited'; address: string }
  | { type: 'note_added'; text: string }
  | { type: 'note_removed'; number: number }
  /** What an ended attempt took. An amount is null if the agent's CLI does not tell it. */
  | { type: 'spent'; key: string; op: number; program: string; usd: number | null; tokens: number | null; ms: number }
  | { type: 'noted'; key: string | null; text: string; isWarning: boolean }
  | { type: 'result'; op: number; result: Result };

export type Event = Action & { plan: string; at: string };

/** What an agent is doing. The same status may be reported twice, as after a restart of the engine. */
export type AgentStatus =
  | { kind: 'working' }
  | { kind: 'dialog'; what: string; request?: PermissionRequest }
  | { kind: 'reported'; report: Report }
  /** A reviewer changed the worktree. The change is saved and undone. */
  | { kind: 'tampered' }
  /** The person who attached at a gate has left, and the agent has ended. */
  | { kind: 'left'; changed: boolean }
  /** The turn ended with no report, or with one that has this problem. */
  | { kind: 'silent'; problem: string | null }
  /** The agent crashed, was refused for good, or shows no activity. `what` completes "The implementer ...". */
  | { kind: 'stuck'; what: string; screen: string; cause?: 'idle' | 'login' }
  /** The agent's turn broke off at a usage limit, or on an API error that may pass. */
  | { kind: 'limited'; what: string; screen: string; cause: 'limit' | 'api'; resetMs: number | null }
  /** The agent is gone through no fault of its own, as when its tmux session vanished. */
  | { kind: 'lost'; what: string };

export interface AgentObservation {
  kind: 'agent';
  status: AgentStatus;
  held: boolean;
  session: string | null;
  /** All that the person has told the agent in this attempt. */
  typed: string[];
  /** With a reviewer's report, that of the second reviewer if it gave one. */
  second?: Report;
}

type BranchFacts = Pick<Delivery, 'base' | 'stacked_on' | 'pushed' | 'pr'>;

/** What changes for a delivery when its branch is moved to the remote's. */
export type TakenIn = Pick<Delivery, 'base' | 'pushed'>;

/** A restack on `base` that conflicts. `keys` are the tasks of the branch's commits, oldest first. */
export interface StackConflict {
  base: string;
  paths: string[];
  keys: string[];
  /** The restack was only to get on the newest commit of the base. */
  follows?: boolean;
}

export type JobResult =
  | { kind: 'name_refused'; problem: string }
  /** `merged` lists the deliveries that were seen to be merged, which may include this one. */
  | ({ kind: 'opened'; tip: string | null; found: FoundCommit[]; merged: string[] } & BranchFacts)
  /** The person has changed the branch since the last task. */
  | { kind: 'followed'; tip: string; placements: Placement[] }
  | {
      kind: 'fresh_checked';
      checks: CheckResult[];
      /** These commands fail here, but pass on their own task's commit. */
      outdated: string[];
      /** What the worktrees in which the tasks were checked hold, and the fresh one does not. */
      lacking: string[];
      /** They ran in the delivery's own worktree, as `clean_check` is off. */
      isInPlace?: boolean;
    }
  | { kind: 'published'; pr: NonNullable<Delivery['pr']>; verified: string[]; hasOldText?: boolean }
  /** The commits that a push or a merge would publish hold these. */
  | { kind: 'secrets_found'; alerts: Alert[] }
  | { kind: 'merged'; ids: string[] }
  /** These deliveries, which may include this one, have changed on the forge and need a sync first. */
  | { kind: 'outdated'; ids: string[] }
  | { kind: 'recorded' }
  | ({ kind: 'based' } & Pick<Run, 'base' | 'below'>)
  /** `keys`: the tasks whose commits were taken off. Null when the branch cannot be rewound. */
  | { kind: 'rewound'; tip: string; keys: string[] | null }
  | ({
      kind: 'synced';
      tip: string;
      placements: Placement[];
      /** The pull request has to be updated or replaced, whether or not there is anything to push. */
      isBehind: boolean;
      isClosed?: boolean;
      /** The branch has stayed on its old base because of this. */
      conflict?: StackConflict;
    } & BranchFacts)
  | ({ kind: 'failed' } & Failure);

export type Result = TaskResult | JobResult;
export type ResultOf<K extends Result['kind']> = Result & { kind: K };

export type TaskResult =
  /** `closed`: the keys of the tasks that the tracker on the branch gives as done. */
  | { kind: 'begun'; base: string; placements?: Placement[]; closed?: string[]; taken?: TakenIn }
  | { kind: 'rebased'; base: string; placements: Placement[] }
  | {
      kind: 'replayed';
      base: string;
      from: string;
      tree: string;
      /** `same`: the new base has the very files of the old. `clean`: it adds and removes the very lines that it did. */
      outcome: 'same' | 'clean' | 'changed';
      conflicts: string[];
      /** The reviews of the earlier commit, for a task that came off its branch. */
      reviews: Review[] | null;
      /** The new base has all of the task's change already. */
      isEmpty?: boolean;
    }
  /** This work conflicts with the rest of the base that was to be made, so nothing was done. */
  | { kind: 'clashed'; work: ParentWork }
  | { kind: 'base_checked'; checks: CheckResult[] }
  | AgentObservation
  /** `unformatted`: the files of a review that the `format` commands would change. */
  | {
      kind: 'checked';
      snapshot: TaskSnapshot;
      obstacles: string[];
      checks: CheckResult[];
      signs: Sign[];
      unformatted?: string[];
    }
  /** The files that the person wants committed unchecked hold these. */
  | { kind: 'alerted'; signs: Sign[] }
  /** `tree` is what the hook made of the files. */
  | { kind: 'tree_changed'; by: 'hook' | 'person'; tree?: string }
  | { kind: 'hook_refused'; tail: string; log: string }
  | { kind: 'message_refused'; message: string; isPlanned: boolean; tail: string }
  | { kind: 'committed'; commit: string; fold?: Fold }
  | { kind: 'discarded' }
  | { kind: 'halted' }
  | ({ kind: 'failed' } & Failure);
