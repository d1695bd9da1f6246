import type { HostSettings } from '../../project/config/hosts/hosts.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import { settingsOfSite } from '../../sites/hosts.ts';
import type { FarRun, PrivateThings } from '../../store/far-runs.ts';
import type { Environment } from '../../system/environment/environment.ts';
import type { Git } from '../../system/git/git.ts';
import { someOf } from '../../text/words.ts';
import { namedFiles, readFiles, requireFewBytes } from './files-to-send.ts';
import type { Sites } from './sites.ts';

// A variable or an ignored file leaves this machine only once the person has said yes to a question that names it.

/** What the host's settings name, and this shell and checkout have. */
export async function namedThings(
  git: Git,
  { env = [], files = [] }: Pick<HostSettings, 'env' | 'files'>,
): Promise<PrivateThings> {
  const found = await namedFiles(git, files);
  // Files that are too large are refused before the question.
  requireFewBytes(git.folder, found);
  return { env: env.filter((name) => Object.hasOwn(git.env, name)), files: found };
}

/** A run that goes on gets only what was agreed `before`, since it asks no start question again. */
export function consentFor(named: PrivateThings, before: PrivateThings | null, hasYes: boolean) {
  if (!before) return { offered: named, agreed: hasYes ? named : { env: [], files: [] }, notes: [] };
  const agreed = { env: before.env, files: named.files.filter((path) => before.files.includes(path)) };
  const held = [...named.env, ...named.files].filter((name) => ![...agreed.env, ...agreed.files].includes(name));
  const note = `These are not sent, as the run's start question did not show them: ${someOf(held, 12)}`;
  return { offered: agreed, agreed, notes: held.length > 0 ? [note] : [] };
}

/** Null when the run needs variables, and the client has no environment. */
export function variablesOf(
  { home, copies }: Sites,
  { site, agreed }: FarRun,
  env: Environment | null,
): Environment | null {
  const record = copies.records.sites[site];
  const names = agreed.env.filter((name) => record && settingsOfSite(home, record).env?.includes(name));
  if (names.length === 0) return {};
  return env && Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
}

export async function sendPrivateFiles(connection: SiteConnection, { repo, there, agreed }: FarRun): Promise<void> {
  if (agreed.files.length > 0)
    await connection.request('putFiles', { repo: there.repo, files: readFiles(repo, agreed.files) });
}
