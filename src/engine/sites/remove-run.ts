import type { SiteConnection } from '../../sites/connection.ts';
import { Git } from '../../system/git/git.ts';
import { fetchWork } from './branches.ts';
import type { SiteLink } from './link.ts';
import type { Sites } from './sites.ts';

const UNFETCHED = 'its work has not all been fetched';

/** Takes a run that is finished or replaced off its site, once all of its work is here. Returns why it stays, if it does. */
export async function removeFarRun(
  { copies }: Sites,
  link: SiteLink,
  connection: SiteConnection,
  plan: string,
): Promise<string | null> {
  await link.pull(connection, [plan], true);
  const [record, run] = [copies.records.runs[plan], copies.run(plan)];
  if (!record || !run) return null;
  if (record.is_moving) return UNFETCHED;
  const { repo } = record.there;
  if (run.mode !== 'finished' && !record.is_lost) {
    if (!record.is_replaced) return `it is ${run.mode}, not finished`;
    const command = { kind: 'giveUp', plan: record.there.plan } as const;
    await connection.request('steer', { repo, from: '', command, variables: null });
  }
  // Removing a worktree saves what was left in it.
  const { stays, ...work } = await connection.request('clean', { repo, id: run.id });
  if (await fetchWork(connection, new Git(record.repo, link.env), record, { run, tips: {}, ...work })) return UNFETCHED;
  if (!stays) await connection.request('forget', { repo, id: run.id });
  return stays;
}
