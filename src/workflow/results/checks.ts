import { bullets, count } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { Result } from '../events.ts';
import { isFinalReview } from '../queries.ts';
import { errorQuestion } from '../questions/questions.ts';
import type { ActiveTask, CheckResult, TaskSnapshot } from '../state.ts';
import { checksOf } from '../task/checks.ts';
import { proceed, reject, reopenReviews, verify } from '../task/steps.ts';
import { checkList, failures } from '../wording.ts';

const MAX_RECHECKS = 3;

const NOTHING_CHANGED =
  'The task lists files to write, but nothing in the worktree changed. Make the change in the worktree. If none is needed, report blocked and say why.';

export function checked(
  change: Change,
  task: ActiveTask,
  { snapshot, obstacles, checks: ran }: Result & { kind: 'checked' },
): void {
  const { work } = task;
  // The plan or the config may have changed while they ran. Only those that are still in force count.
  const checks = checksOf(change.run, task).flatMap((check) => {
    const result = ran.find(({ command }) => command === check.command);
    return result ? [{ ...result, ...check }] : [];
  });
  if (!isSameChange(work.snapshot, snapshot)) {
    if (work.standing !== 'open' || work.passed.length > 0)
      change.record(
        'note',
        task,
        `Task ${task.address}: these are not the files that were approved, so they are reviewed again.`,
      );
    reopenReviews(task);
  }
  Object.assign(work, { snapshot, checks });
  if (isFinalReview(task)) {
    proceed(change, task);
    return;
  }
  const problems = snapshot.file_count === 0 && task.writes_files && !obstacles.length ? [NOTHING_CHANGED] : obstacles;
  if (problems.length > 0) {
    task.last_verify_result = 'failed';
    change.record('setback', task, `Task ${task.address}: ${problems[0]}`, bullets(problems));
    reject(change, task, { kind: 'obstacles', problems });
    return;
  }

  const delivery = deliveryOf(change.run, task);
  const failed = checks.filter(({ passed }) => !passed);
  const isProject = ({ scope }: CheckResult) => scope === 'project';
  if (checks.some(isProject) && !failed.some(isProject)) Object.assign(delivery, { deferred: null, red_at_base: [] });
  const blocking = delivery.deferred ? failed.filter((check) => !isProject(check)) : failed;
  const say = (text: string) =>
    change.record(
      blocking.length > 0 ? 'setback' : 'checks',
      task,
      `Task ${task.address}: ${text}`,
      `On tree ${snapshot.tree}\n${checkList(checks)}`.trim(),
    );
  if (blocking.length > 0) {
    task.last_verify_result = 'failed';
    say(`check failed: ${failures(blocking)}`);
    reject(change, task, { kind: 'checks', failed: blocking });
    return;
  }
  if (failed.length > 0) {
    task.last_verify_result = 'deferred';
    say(`deferred, and still failing: ${failures(failed)}`);
  } else {
    task.last_verify_result = checks.length > 0 ? 'passed' : 'no checks';
    say(checks.length > 0 ? `${count(checks.length, 'check')} passed` : 'no checks');
  }
  proceed(change, task);
}

function isSameChange(known: TaskSnapshot | null, { tree, digest }: TaskSnapshot): boolean {
  return known?.tree === tree || known?.after_hook === tree || (digest !== undefined && known?.digest === digest);
}

export function treeChanged(change: Change, task: ActiveTask, { by, tree }: Result & { kind: 'tree_changed' }): void {
  const { work } = task;
  if (by === 'hook' && tree && work.snapshot) work.snapshot.after_hook = tree;
  const who = by === 'hook' ? 'A commit hook changed the files' : 'The files changed';
  if (++work.rechecks > MAX_RECHECKS) {
    const cure = `Make whatever changes them stop, or commit them unchecked with: klique task done ${task.address}`;
    change.ask(task, errorQuestion(task, `${who} again each time that they had been checked.\n${cure}`));
    return;
  }
  const when = work.standing === 'open' ? 'after the checks' : 'after review';
  change.record('note', task, `Task ${task.address}: ${who} ${when}, so the checks run again.`);
  verify(change, task);
}
