import type { ActiveTask, Feedback } from '../state.ts';

/** The record of a task's fix rounds, from which reviewers learn how its change came about. */

const MAX_ROUNDS = 5;

export function beginRound({ work, alerts }: ActiveTask, why: Feedback): void {
  const round = {
    number: (work.rounds.at(-1)?.number ?? 0) + 1,
    why,
    base: work.base,
    from: work.snapshot?.tree ?? null,
    to: null,
    // A private file is among the obstacles, which are only words.
    may_hold_secret: why.kind === 'obstacles' || alerts.some(({ kind }) => kind === 'secret'),
    summary: null,
  };
  work.rounds = [...work.rounds, round].slice(-MAX_ROUNDS);
}

/** The first snapshot after a round is its result, unless a newer base has brought in the work of others. */
export function endRound({ work }: ActiveTask): void {
  const round = work.rounds.at(-1);
  if (round?.to === null && round.base === work.base) round.to = work.snapshot?.tree ?? null;
}
