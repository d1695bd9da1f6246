import { KliqueError, notRunYet } from '../../errors.ts';
import { type SiteConnection, Unreachable } from '../../sites/connection.ts';
import type { SiteParams } from '../../sites/methods.ts';
import type { SiteLink } from './link.ts';
import type { Sites } from './sites.ts';

/** Passes a command to the run's site. When it returns, the copy here has all that the command did at once. */
export async function steer(
  { copies }: Sites,
  link: SiteLink,
  connection: SiteConnection,
  plan: string,
  request: Omit<SiteParams<'steer'>, 'repo'>,
): Promise<number | null> {
  const record = copies.records.runs[plan];
  if (!record) throw notRunYet(plan);
  // If the line breaks before the answer, only the site can tell what became of the command.
  record.is_moving = true;
  copies.save();
  try {
    const sent = connection.request('steer', { ...request, repo: record.there.repo });
    return (await sent.finally(() => link.pull(connection, [plan], true))).after;
  } catch (error) {
    if (record.is_lost && request.command.kind !== 'run')
      throw new KliqueError(
        `${link.site.host} no longer has this run.`,
        'klique run goes on from the commits that were fetched, and klique clean forgets it.',
        1,
      );
    if (!(error instanceof Unreachable)) throw error;
    throw new KliqueError(error.problem, 'Once it is back, klique status shows whether the request took effect.', 1);
  }
}
