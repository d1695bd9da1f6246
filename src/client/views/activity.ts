import { fullFolderOf } from '../../store/disk-space.ts';
import { clockTime } from '../../text/time.ts';
import { ROLE_NAMES } from '../../wording/terms.ts';
import { isBusy, wantedFor } from '../../workflow/next.ts';
import { turnBefore } from '../../workflow/parallel/what-may-start.ts';
import { isActive } from '../../workflow/queries.ts';
import { match } from '../../workflow/state/unions.ts';
import type { Run, Task } from '../../workflow/state.ts';
import { waitUnderWay } from './waits.ts';

/** The op that runs the task's checks, or those of its base, if one is under way. */
export function checkingOp(run: Run, task: Task): number | null {
  const wanted = isActive(task) ? wantedFor(run, task) : null;
  return wanted?.kind === 'check' || wanted?.kind === 'base_check' ? wanted.op : null;
}

/** What is happening to a task that is under way, in a few words. */
export function activityOf(run: Run, task: Task): string | null {
  const { work, done_by_hand: byHand, phase, extra } = task;
  if (!work && task.comment !== null) return 'reopened, and goes back to its implementer next';
  if (!work && task.carried) return 'will be replayed';
  if (!work) return byHand && phase !== 'done' ? 'will be marked done when its turn comes' : null;
  const { step, question } = work;
  if (work.halt !== null) return 'stopping';
  if (run.mode === 'stopped' && !isBusy(run)) return 'stopped';
  if (question) return `waits for you (${question.id})`;
  if (step.kind === 'queue') return `waits for task ${turnBefore(run, task)?.address}`;
  if (!isBusy(run)) return run.question ? `waits for you (${run.question.id})` : 'paused';
  const waits = waitUnderWay(run, { ...task, work });
  if (waits) return waits.text;
  const full = fullFolderOf(run);
  if (full) return `waits for room: the disk that holds ${full} is full`;
  return match(step, {
    begin: () => 'getting the worktree ready',
    base_check: () => (extra ? "running the branch's checks" : "running the project's checks on the base"),
    agent: ({ role, wait, held, second }) => {
      if (wait) return `waits until ${clockTime(wait.until_ms)}: the ${ROLE_NAMES[role]} ${wait.why}`;
      if (second && !held) return 'both reviewers are working';
      return held ? 'held while you type; detach to let it go on' : `the ${ROLE_NAMES[role]} is working`;
    },
    check: () => 'running the checks',
    gate: () => 'waits for you',
    wait: () => 'waits for earlier work',
    replay: () => 'replaying its change on a newer base',
    commit: () => 'committing',
    discard: ({ why }) => (why === 'reviewed' ? 'tidying up' : 'saving its work and taking it out'),
  });
}
