import { messageOf, orElse } from '../../errors.ts';
import { basicEnvironment, type Environment } from '../../system/environment/environment.ts';
import { deliveryOf } from '../../workflow/delivery/deliveries.ts';
import { isActive, nameOf } from '../../workflow/queries.ts';
import type { ActiveTask, Run } from '../../workflow/state.ts';
import { readFrozen } from '../../worktree/frozen.ts';
import { readSetup } from '../../worktree/setup/record.ts';
import { Workspace } from '../../worktree/workspace.ts';
import { withLease } from '../../worktree/worktree.ts';
import { lockPathOf, opFolderOf, placeInRun, sandboxOf, taskTag } from './op.ts';
import type { Runs } from './runs.ts';

// A run may stay paused for long after its engine has ended. Its worktrees must not hold a mixed tree meanwhile.

const WAIT_MS = 10_000;

export function tasksOnMixedTrees(runs: Runs) {
  return Object.entries(runs.unfinished).flatMap(([plan, run]) =>
    run.tasks
      .filter(isActive)
      .filter(({ work }) => work.step.kind === 'check' && orElse(() => readFrozen(work.worktree)?.standIn, null))
      .map((task) => ({ plan, run, task })),
  );
}

/** If this fails, the task's next op does the same. */
export async function putWorkBack(runs: Runs): Promise<void> {
  for (const { plan, run, task } of tasksOnMixedTrees(runs)) {
    const note = (text: string) => runs.note(plan, text, false, task.key);
    await thaw(runs, run, task, runs.environments.get(run.id) ?? basicEnvironment(), note).catch((error: unknown) =>
      note(
        `Task ${task.address}: ${task.work.worktree} holds some of the base's files until the run goes on: ${messageOf(error)}`,
      ),
    );
  }
}

function thaw({ home }: Runs, run: Run, task: ActiveTask, env: Environment, note: (text: string) => void) {
  const { worktree: path, slot, step } = task.work;
  const place = placeInRun(run, path, slot?.branch ?? deliveryOf(run, task).branch);
  const folder = opFolderOf(home, run.id, task.key, step.op, 'check');
  const spec = {
    ...place,
    repo: run.repo,
    env,
    folder,
    timeoutMs: WAIT_MS,
    abort: new AbortController().signal,
    sandbox: sandboxOf(home, run),
    note,
  };
  return withLease(lockPathOf(home, run.id, path), spec, async (worktree) => {
    const [setup, pin] = [readSetup(path), taskTag({ run, key: task.key })];
    await worktree.runner.endAll(pin);
    const owner = { subject: `Task ${task.address}`, title: nameOf(task), pin, task: null };
    if (setup) await new Workspace(worktree, setup, owner).thaw();
  });
}
