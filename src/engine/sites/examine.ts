import { type Finding, ok, orRefusal } from '../../project/doctor/finding.ts';
import type { Params } from '../../protocol/methods.ts';
import { transportOfHost } from '../../sites/hosts.ts';
import { Git } from '../../system/git/git.ts';
import { REPO_CONFIG } from '../plan-and-config/files-in-force.ts';
import { readFiles } from './files-to-send.ts';
import { sendCheckout, sendConfig } from './send-checkout.ts';
import type { Sites } from './sites.ts';

/** `klique doctor --on`: sets the site up as for a run, with no variable or ignored file, and has its own doctor look. */
export async function examineHost(sites: Sites, { host, repo, env }: Params<'examineHost'>): Promise<Finding[]> {
  const own = await transportOfHost(sites.home, host, env).examine();
  if (own.some(({ level }) => level === 'problem')) return own;
  const { link, isNew } = sites.siteFor(host, env);
  const look = () =>
    link.use('', async (connection) => {
      await sendConfig(connection, sites.home);
      // The checkout of a run that is under way stays as that run has it.
      let there = sites.copies.unfinishedOf(link.name, repo)[0]?.there.repo ?? null;
      if (repo && !there) {
        there = (await sendCheckout(connection, new Git(repo, env), { base: undefined, branches: {}, kept: [] })).repo;
        await connection.request('putFiles', { repo: there, files: readFiles(repo, [REPO_CONFIG]) });
      }
      const { findings } = await connection.request('doctor', { repo: there, variables: {} });
      const reached = ok('host', `${host} (${link.transport.place}) has this klique. The rest is as it is there.`);
      return [reached, ...findings.filter(({ subject }) => repo || subject !== 'repository')];
    });
  return [...own, ...(await orRefusal('host', look).finally(() => sites.removeIfUnused(link, isNew)))];
}
