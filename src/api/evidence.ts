import { existsSync } from 'node:fs';
import { KliqueError } from '../errors.ts';
import { diffArguments } from '../git/diff.ts';
import { readSetup } from '../git/setup-mark.ts';
import { takeSnapshot, withoutSetup } from '../git/snapshot.ts';
import { HistoryReader } from '../store/history.ts';
import { findTask, isActive } from '../workflow/queries.ts';
import type { Entry, Run, Task } from '../workflow/state.ts';
import type { Project } from './project.ts';

/** A run's history, or one task's with the folder that holds its briefs, reports and output. */
export function historyOf(
  { home }: Project,
  run: Run,
  address: string | undefined,
): { entries: Entry[]; folder: string } {
  const entries = new HistoryReader(home, run.id).upTo(run.last_entry);
  if (address === undefined) return { entries, folder: home.run(run.id) };
  const { key } = findTask(run, address);
  return { entries: entries.filter((entry) => entry.key === key), folder: home.run(run.id, key) };
}

/** A task's change: its commit, or what its worktree holds now. Without an address, the current or the last task's. */
export async function diffOf(project: Project, run: Run, address: string | undefined, stat: boolean): Promise<Buffer> {
  const latest = () => run.tasks.find(isActive) ?? run.tasks.findLast(({ commit }) => commit);
  const task = address === undefined ? latest() : findTask(run, address);
  const range = task && (await rangeOf(project, task));
  if (!range) {
    const cure = task?.skipped ? 'klique recover lists the work that was saved.' : '';
    throw new KliqueError(task ? `Task ${task.address} has no change to show.` : 'No task has a change yet.', cure, 1);
  }
  const text = await project.git.run(diffArguments(...range, stat ? '--stat' : '--patch'), { encoding: 'latin1' });
  return Buffer.from(text && `${text}\n`, 'latin1');
}

async function rangeOf(project: Project, { commit, work }: Task): Promise<[string, string] | null> {
  if (commit) return [`${commit}^`, commit];
  const setup = work?.base && existsSync(work.worktree) && readSetup(work.worktree);
  if (!work?.base || !setup) return null;
  const git = project.git.at(work.worktree);
  return [work.base, await withoutSetup(git, (await takeSnapshot(git)).whole, work.base, setup)];
}
