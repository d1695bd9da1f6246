import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { planName } from '../../project/plans/name.ts';
import { runIdOf } from '../../store/home.ts';
import { folderSize } from '../../system/folder-size.ts';
import { endProcesses } from '../../system/processes/end.ts';
import type { TmuxServer } from '../../system/tmux/server.ts';
import { SECOND_SUFFIX, Session, sessionName } from '../../system/tmux/session.ts';
import type { Run } from '../../workflow/state.ts';
import { taskTag } from '../loop/op.ts';
import type { Candidate, Storage, Sweep } from './sweep.ts';

/** The runs whose checkout no longer exists. Their worktrees stay, since there is no repository to save the work in. */
export function goneRuns(storage: Storage, sweep: Sweep): Candidate[] {
  return sweep.stored.list().flatMap(({ plan, repo, id }): Candidate[] => {
    if (existsSync(repo)) return [];
    const name = sweep.home.run(id);
    const worktree = sweep.worktreePaths().find((path) => runIdOf(path) === id);
    const notes = worktree ? [`Its files stay in ${dirname(worktree)}, for you to delete.`] : [];
    const inspect = async () => ({
      facts: { bytes: await folderSize(name), notes },
      remove: () => forget(storage, plan, id),
    });
    return [{ kind: 'run', name, repo, label: planName(plan, repo), inspect }];
  });
}

async function forget({ runs, tmux, home }: Storage, plan: string, id: string) {
  const run = runs.unfinished[plan];
  runs.forget(plan, id);
  if (run) await endAgents(tmux, run);
  await rm(home.run(id), { recursive: true, force: true, maxRetries: 5 });
  return {};
}

async function endAgents(tmux: TmuxServer, run: Run): Promise<void> {
  for (const { key } of run.tasks.filter(({ work }) => work)) {
    await endProcesses(taskTag({ run, key }));
    for (const name of [key, key + SECOND_SUFFIX]) await new Session(tmux, sessionName(run.id, name)).kill();
  }
}
