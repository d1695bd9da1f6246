import { notRunYet } from '../errors.ts';
import { Change } from './change.ts';
import { takeGitChanges, unsettledIn } from './consent/changed.ts';
import { requestFix, requestSync } from './delivery/sync-and-fix.ts';
import type { Action, Event } from './events.ts';
import { produce } from './produce.ts';
import { answer, settleHeldAnswer } from './questions/answers.ts';
import { endInterruption, moveInQueue, standOn } from './queue/entry.ts';
import { takeResult } from './results/results.ts';
import { addSpent } from './run/budget.ts';
import { newRun, pause, resume, stop } from './run/lifecycle.ts';
import { moveOn } from './run/move-on.ts';
import { reconcile } from './run/reconcile.ts';
import { addNote, removeNote } from './run/standing-notes.ts';
import type { Entry, State } from './state.ts';
import { waitingWithLogin } from './task/limits.ts';
import { endWaits, move } from './task/moves.ts';
import { requireFitForReview } from './task/review.ts';
import { beginVisit } from './task/visits.ts';
import { noteReply } from './watch/replies.ts';
import { noteTrouble, requestWatch } from './watch/request.ts';
import { takeSight } from './watch/sights.ts';

/**
 * Records what happened, and returns the entries that this adds to the run's history, and the other plans whose
 * wait for a limit it ends. It throws a KliqueError, and changes nothing, when a person asks for the impossible.
 */
export function apply(before: State, event: Event): { state: State; entries: Entry[]; freed: string[] } {
  let entries: Entry[] = [];
  let freed: string[] = [];
  const state = produce(before, (draft) => {
    if (event.type === 'run_requested' && event.seed)
      draft.plans[event.plan] = newRun(event.seed, event.reading, unsettledIn(before, event.seed.repo));
    const run = draft.plans[event.plan];
    if (!run) throw notRunYet(event.plan);
    requireFitForReview(run, event);
    const change = new Change(draft, run, event.at);
    handle(change, event);
    do moveOn(change);
    while (settleHeldAnswer(change));
    entries = change.entries;
    if (change.hasLiftedLimits) freed = waitingWithLogin(before, run).filter((plan) => plan !== event.plan);
  });
  return { state, entries, freed };
}

function handle<T extends Action['type']>(change: Change, action: Action & { type: T }): void {
  const cases: { [K in Action['type']]: (action: Action & { type: K }) => void } = {
    run_requested: (request) => resume(change, request),
    plan_read: ({ reading }) => reconcile(change, reading),
    git_changed: (changed) => takeGitChanges(change, changed),
    answered: ({ id, choice, text }) => answer(change, id, choice, text),
    moved: ({ address, move: how, text, expected }) => move(change, address, how, text, expected),
    sync_requested: () => requestSync(change),
    fix_requested: (request) => requestFix(change, request),
    watch_requested: ({ yes }) => requestWatch(change, yes),
    pr_seen: (seen) => takeSight(change, seen),
    forge_troubled: ({ problem }) => noteTrouble(change, problem),
    replied: (reply) => noteReply(change, reply),
    visited: ({ address }) => beginVisit(change, address),
    note_added: ({ text }) => addNote(change, text),
    note_removed: ({ number }) => removeNote(change, number),
    paused: ({ why }) => pause(change, why),
    stopped: () => stop(change),
    queue_moved: ({ wait }) => moveInQueue(change, wait),
    below_replaced: ({ id }) => standOn(change, id),
    queue_resumed: () => endInterruption(change),
    limits_lifted: () => endWaits(change),
    spent: (spent) => addSpent(change, spent),
    noted: ({ key, text, isWarning }) => {
      const task = change.run.tasks.find((candidate) => candidate.key === key) ?? null;
      change.record(task, { kind: 'noted', text, is_warning: isWarning });
    },
    result: ({ op, result }) => takeResult(change, op, result),
  };
  cases[action.type](action);
}
