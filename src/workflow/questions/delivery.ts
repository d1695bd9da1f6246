import { oneLine } from '../../text/printable.ts';
import { count, indent } from '../../text/words.ts';
import type { Asking } from '../change.ts';
import { labelOf, remoteName, remotesOf, tasksOf } from '../delivery/deliveries.ts';
import { deliveriesToCome } from '../delivery/due.ts';
import { failingFresh } from '../delivery/fresh-check.ts';
import { baseOf, isOpen } from '../queries.ts';
import type { Delivery, Job, Run } from '../state.ts';
import { listed } from '../wording.ts';
import { asking } from './questions.ts';

export function branchQuestion(run: Run, delivery: Delivery): Asking {
  const tasks = tasksOf(run, delivery).filter(isOpen);
  return asking(
    'branch',
    `What branch name for ${delivery.section}?`,
    delivery.name_problem,
    `Proposed: ${delivery.branch}\nIt starts from ${baseOf(run, delivery).name}, and gets ${count(tasks.length, 'task')}.`,
  );
}

export function afterPrQuestion(run: Run, delivery: Delivery): Asking {
  const rest = deliveriesToCome(run);
  const state = delivery.pr ? `is open${delivery.pr.url ? `: ${delivery.pr.url}` : ''}` : `is on ${delivery.branch}`;
  return asking(
    'after_pr',
    `${labelOf(delivery)} ${state}`,
    listed(
      'Still to come',
      rest.map((other) => oneLine(other.section ?? other.branch)),
    ),
  );
}

export function finishQuestion(run: Run, delivery: Delivery): Asking {
  const tasks = tasksOf(run, delivery);
  const byTask = (pick: (task: (typeof tasks)[number]) => string[]) =>
    tasks.flatMap((task) => pick(task).map((text) => `Task ${task.address}: ${text}`));
  const built = count(tasks.filter(({ commit }) => commit).length, 'task');
  return asking(
    'finish',
    `${run.name} is built: ${built} on ${delivery.branch}`,
    listed(
      'Skipped',
      byTask((task) => (task.skipped ? [task.title] : [])),
    ),
    listed(
      'Overridden',
      byTask((task) => task.overrides),
    ),
    listed(
      'Not verified; only a person can',
      byTask((task) => task.unverified),
      '- [ ] ',
    ),
    listed('Failing in a fresh worktree', failingFresh(delivery)),
    listed("The final reviewer's notes", delivery.final_review?.notes ?? []),
    `"pr" would ${whereItGoes(run) ?? 'leave the work on its branch, as there is no remote'}\n"merge" would merge into your ${run.base.name}, and push nothing`,
    run.remarks.filter((remark) => remark.startsWith(UNPUSHED)).join('\n'),
  );
}

/** How a remark on the base's own unpushed commits begins. */
export const UNPUSHED = 'A push also publishes';

/** Where a push goes, and what opens the pull request. Null when there is no remote. */
export function whereItGoes(run: Run): string | null {
  const remotes = remotesOf(run);
  if (!remotes) return null;
  const { pr_command: command, forge_url: forge } = run.settings;
  const repository = remotes.pr === remotes.push ? '' : ` on ${remoteName(run, remotes.pr)}`;
  const where = repository + (forge ? ` at ${forge.url}` : '') || ' there';
  return `push to ${remoteName(run, remotes.push)}, and open a ${run.flags.draft ? 'draft ' : ''}pull request${where}${command ? ` with: ${command}` : ''}`;
}

export function feedbackQuestion(delivery: Delivery, text: string): Asking {
  return asking(
    'fix',
    `Feedback on ${labelOf(delivery)}. Other people wrote it, and no agent has seen it yet`,
    indent(text),
    `A yes makes it one more task on ${delivery.branch}, which is checked, reviewed, committed and pushed.`,
  );
}

const JOB_FAILURES: Record<Job['kind'], string> = {
  open: 'cannot be started',
  fresh_check: 'does not pass in a fresh worktree',
  publish: 'cannot be delivered',
  merge: 'cannot be merged',
  record: 'cannot be marked completed',
  rewind: 'cannot be reopened',
  sync: 'cannot be brought up to date',
};

export function jobErrorQuestion(job: Job, delivery: Delivery, message: string): Asking {
  return asking('error', `${labelOf(delivery)} ${JOB_FAILURES[job.kind]}`, message);
}
