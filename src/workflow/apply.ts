import { produce } from 'immer';
import { KliqueError } from '../errors.ts';
import { Change } from './change.ts';
import { takeGitChanges, unsettledIn } from './consent/changed.ts';
import { requestFix, requestSync } from './delivery/sync-and-fix.ts';
import type { Action, Event } from './events.ts';
import { answer } from './questions/answers.ts';
import { takeResult } from './results/results.ts';
import { addSpent } from './run/budget.ts';
import { newRun, pause, resume, stop } from './run/lifecycle.ts';
import { moveOn } from './run/move-on.ts';
import { reconcile } from './run/reconcile.ts';
import type { Entry, State } from './state.ts';
import { move } from './task/moves.ts';
import { beginVisit } from './task/visits.ts';

export interface Applied {
  state: State;
  /** What the event adds to the history of its run. */
  entries: Entry[];
}

/** Records what happened. It throws a KliqueError, and changes nothing, when a person asks for the impossible. */
export function apply(before: State, event: Event): Applied {
  let entries: Entry[] = [];
  const state = produce(before, (draft) => {
    if (event.type === 'run_requested' && event.seed)
      draft.plans[event.plan] = newRun(event.seed, event.reading, unsettledIn(before, event.seed.repo));
    const run = draft.plans[event.plan];
    if (!run) throw new KliqueError(`${event.plan} has not been run yet.`, 'Start it with klique run.');
    const change = new Change(draft, run, event.at);
    handle(change, event);
    moveOn(change);
    entries = change.entries;
  });
  return { state, entries };
}

function handle(change: Change, action: Action): void {
  switch (action.type) {
    case 'run_requested':
      resume(change, action);
      break;
    case 'plan_read':
      reconcile(change, action.reading);
      break;
    case 'git_changed':
      takeGitChanges(change, action);
      break;
    case 'answered':
      answer(change, action.id, action.choice, action.text);
      break;
    case 'moved':
      move(change, action.address, action.move, action.text, action.expected);
      break;
    case 'sync_requested':
      requestSync(change);
      break;
    case 'fix_requested':
      requestFix(change, action.delivery, action.text, action.from);
      break;
    case 'visited':
      beginVisit(change, action.address);
      break;
    case 'paused':
      pause(change, action.why);
      break;
    case 'stopped':
      stop(change);
      break;
    case 'spent':
      addSpent(change, action);
      break;
    case 'noted': {
      const task = change.run.tasks.find(({ key }) => key === action.key) ?? null;
      change.record(action.isWarning ? 'warning' : 'note', task, action.text);
      break;
    }
    case 'result':
      takeResult(change, action.op, action.result);
      break;
    default:
      action satisfies never;
  }
}
