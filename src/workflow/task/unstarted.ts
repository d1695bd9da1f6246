import { update } from '../change.ts';
import type { Delivery, Task } from '../state.ts';

export const UNSTARTED = {
  phase: 'planned',
  extra: null,
  moves_to: null,
  closed_by: null,
  stale: false,
  skipped: false,
  done_by_hand: false,
  verify_attempts: 0,
  last_verify_result: null,
  started_at: null,
  completed_at: null,
  commit: null,
  built_from: null,
  summary: null,
  approval: null,
  comment: null,
  carried: null,
  replays: 0,
  work: null,
} as const satisfies Partial<Task>;

export const UNOPENED = {
  marked: 'pending',
  is_tracked: false,
  named: false,
  name_problem: null,
  base: null,
  tip: null,
  red_at_base: null,
  deferred: null,
  verified: null,
  fresh: null,
  session: null,
  final_review: null,
  outcome: null,
  kept: null,
  pushed: null,
  pr: null,
  merged: false,
  record: null,
  is_last_out: false,
  rewind: null,
  question: null,
  errand: null,
  feedback: null,
} as const satisfies Partial<Delivery>;

/** A task that is neither under way nor done keeps nothing of an earlier try. */
export function backToPlanned(task: Task): void {
  update(task, {
    phase: 'planned',
    work: null,
    done_by_hand: false,
    verify_attempts: 0,
    last_verify_result: null,
    started_at: null,
    summary: null,
    unverified: [],
    overrides: [],
  });
}
