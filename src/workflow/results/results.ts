import type { Change } from '../change.ts';
import { placeCommits, rebase } from '../delivery/branch-edits.ts';
import type { Result, TaskResult } from '../events.ts';
import { isActive } from '../queries.ts';
import { match } from '../schemas.ts';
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
    if (result.kind === 'failed') change.record(task, { ...result, kind: 'halt_failed' });
    return;
  }
  if (OFF_THE_BRANCH.includes(result.kind) && ['commit', 'replay'].includes(task.work.step.kind))
    task.work.may_have_landed = false;
  match(result as TaskResult, {
    begun: (begin) => begun(change, task, begin),
    rebased: ({ placements, base }) => {
      placeCommits(change, placements);
      rebase(change, task, base);
    },
    replayed: (replay) => replayed(change, task, replay),
    base_checked: ({ checks }) => baseChecked(change, task, checks),
    agent: (observation) => takeObservation(change, task, observation),
    checked: (check) => checked(change, task, check),
    tree_changed: (changed) => treeChanged(change, task, changed),
    hook_refused: (refusal) => hookRefused(change, task, refusal),
    message_refused: (refusal) =>
      change.ask(task, { kind: 'error', cause: { ...refusal, is_planned: refusal.isPlanned } }),
    committed: ({ commit }) => committed(change, task, commit),
    discarded: () => discarded(change, task),
    failed: (failure) => change.ask(task, { kind: 'error', cause: { ...failure, kind: 'step' } }),
    halted: () => {},
  });
}
