import type { Change } from '../change.ts';
import { placeCommits, rebase } from '../delivery/branch-edits.ts';
import type { Result } from '../events.ts';
import { isActive } from '../queries.ts';
import { errorQuestion } from '../questions/questions.ts';
import { refusedMessageQuestion } from '../task/refused-message.ts';
import { replayed } from '../task/replays.ts';
import { takeObservation } from './agent.ts';
import { baseChecked, begun } from './beginning.ts';
import { checked, treeChanged } from './checks.ts';
import { committed, discarded, hookRefused } from './endings.ts';
import { takeJobResult } from './jobs.ts';

/** After these, a commit or a replay has left no commit of the task on its delivery's branch. */
const OFF_THE_BRANCH: Result['kind'][] = ['rebased', 'replayed', 'tree_changed', 'hook_refused'];

/** Takes what an op found. The result of an op that is no longer current changes nothing. */
export function takeResult(change: Change, op: number, result: Result): void {
  const { job } = change.run;
  if (job?.op === op) {
    takeJobResult(change, job, result);
    return;
  }
  const task = change.run.tasks.filter(isActive).find(({ work }) => work.step.op === op || work.halt === op);
  if (!task) return;
  if (task.work.halt === op) {
    task.work.halt = null;
    if (result.kind === 'failed') change.record('warning', task, result.message);
    return;
  }
  if (OFF_THE_BRANCH.includes(result.kind) && ['commit', 'replay'].includes(task.work.step.kind))
    task.work.may_have_landed = false;
  switch (result.kind) {
    case 'begun':
      begun(change, task, result);
      break;
    case 'rebased':
      placeCommits(change, result.placements);
      rebase(change, task, result.base);
      break;
    case 'replayed':
      replayed(change, task, result);
      break;
    case 'base_checked':
      baseChecked(change, task, result.checks);
      break;
    case 'agent':
      takeObservation(change, task, result);
      break;
    case 'checked':
      checked(change, task, result);
      break;
    case 'tree_changed':
      treeChanged(change, task, result);
      break;
    case 'hook_refused':
      hookRefused(change, task, result);
      break;
    case 'message_refused':
      change.ask(task, refusedMessageQuestion(task, result));
      break;
    case 'committed':
      committed(change, task, result.commit);
      break;
    case 'discarded':
      discarded(change, task);
      break;
    case 'failed':
      change.ask(task, errorQuestion(task, result.message));
      break;
    case 'halted':
      break;
    default:
      throw new Error(`The step ${task.work.step.kind} cannot end with ${result.kind}.`);
  }
}
