import { unlessRefused } from '../../errors.ts';
import { readIfPresent, writeAtomic } from '../../system/files.ts';
import { Git } from '../../system/git/git.ts';
import type { Runs } from '../loop/runs.ts';
import { remarksOnEnvironment } from './environment-remarks.ts';

/** A run may go on in an environment that its start question did not speak of. The history then does, once. */
export async function noteEnvironment(runs: Runs, plan: string): Promise<void> {
  const run = runs.unfinished[plan];
  const env = run && runs.environments.get(run.id);
  if (!run || !env) return;
  // The run's next step reports a repository that cannot be read.
  const remarks = await unlessRefused(() => remarksOnEnvironment(new Git(run.repo, env), run.base.commit));
  const path = runs.home.run(run.id, 'environment-told.txt');
  const told = readIfPresent(path)?.split('\n') ?? [];
  const news = (remarks ?? []).filter((remark) => !run.remarks.includes(remark) && !told.includes(remark));
  if (news.length === 0 || runs.unfinished[plan]?.id !== run.id) return;
  runs.note(plan, news.join('\n').trim(), true);
  writeAtomic(path, [...told, ...news].join('\n'));
}
