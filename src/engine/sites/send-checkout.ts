import { createHash } from 'node:crypto';
import { basename, isAbsolute, resolve } from 'node:path';
import { addressOf, withoutCredentials } from '../../forges/address.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import { readOwnConfig } from '../../sites/hosts.ts';
import type { Home } from '../../store/home.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import {
  objectFormatOf,
  readIdentity,
  readOwnIgnoreRules,
  remoteNames,
  shallowCommits,
} from '../../system/git/copy.ts';
import { filtersInUse, isSetUp } from '../../system/git/filters/guard.ts';
import type { Git } from '../../system/git/git.ts';
import { streamPack } from '../../system/git/packs.ts';
import { currentBranch, fullRefName, listRefs } from '../../system/git/refs/refs.ts';
import { remoteUrl } from '../../system/git/remote.ts';

/** The person's own config, less what means something only here. */
export async function sendConfig(connection: SiteConnection, home: Home): Promise<void> {
  const { hosts: _, ...config } = readOwnConfig(home);
  await connection.request('putConfig', { json: JSON.stringify({ ...config, desktop_notifications: false }, null, 2) });
}

interface CheckoutRequest {
  /** `--base`, as it was typed. */
  base: string | undefined;
  /** The commit of each local branch that may hold earlier work on the plan. */
  branches: Record<string, string>;
  /** The files that the site's checkout is to keep as they are. */
  kept: string[];
}

/** Makes the site's checkout stand as the person's does. No other branch is sent, and no file that is not committed. */
export async function sendCheckout(connection: SiteConnection, git: Git, { base, branches, kept }: CheckoutRequest) {
  const [head, branch, start] = await Promise.all([
    resolveBase(git, null),
    currentBranch(git),
    resolveBase(git, base ?? null),
  ]);
  const baseRef = base === undefined ? '' : await fullRefName(git, base);
  const remotes = await remoteNames(git);
  // With these, the site can tell which of the base's commits a pull request would bring along.
  const upstream = await listRefs(git, ['refs/remotes/']);
  const tracked = upstream.filter(({ name }) => remotes.some((remote) => name === `${remote}/${start.name}`));
  const refs = Object.fromEntries(tracked.map(({ ref, object }) => [ref, object]));
  // A base that is no ref gets one there, which keeps its commits from git gc.
  if (base !== undefined)
    refs[baseRef.startsWith('refs/') ? baseRef : `refs/klique/bases/${start.commit}`] = start.commit;

  const hash = createHash('sha256').update(git.folder).digest('hex').slice(0, 8);
  const { repo, commits } = await connection.request('openCheckout', {
    name: `${hash}/${basename(git.folder)}`,
    object_format: await objectFormatOf(git),
    shallow: await shallowCommits(git),
  });
  const wanted = [head.commit, ...Object.values(refs), ...Object.values(branches)];
  const { behind } = await connection.request('updateCheckout', {
    repo,
    pack: connection.streams.offer(streamPack(git, wanted, commits)),
    head: { commit: head.commit, branch },
    refs,
    branches,
    git_config: await gitConfigOf(git, remotes, start.name),
    filters: await activeFilters(git),
    ignored: await readOwnIgnoreRules(git),
    kept,
  });
  return { repo, behind };
}

async function activeFilters(git: Git): Promise<string[]> {
  const active: string[] = [];
  for (const name of (await filtersInUse(git)).keys()) if (await isSetUp(git, name)) active.push(name);
  return active;
}

/** Who commits, and where pushes go. Nothing in it names a program, or holds a password or a token. */
async function gitConfigOf(git: Git, remotes: readonly string[], base: string): Promise<Record<string, string>> {
  const config: Record<string, string> = { ...(await readIdentity(git)) };
  for (const remote of remotes) {
    const [url, pushUrl] = [await addressFor(git, remote, 'fetch'), await addressFor(git, remote, 'push')];
    config[`remote.${remote}.url`] = url;
    config[`remote.${remote}.pushurl`] = pushUrl;
    config[`remote.${remote}.fetch`] = `+refs/heads/*:refs/remotes/${remote}/*`;
  }
  for (const key of ['remote.pushDefault', `branch.${base}.remote`, `branch.${base}.pushRemote`]) {
    const name = await git.config(key);
    if (name && remotes.includes(name)) config[key] = name;
  }
  // A folder of hooks inside the repository comes with its commits, or is made by "setup".
  const hooks = await git.config('core.hooksPath', 'path');
  if (hooks && !isAbsolute(hooks) && !hooks.startsWith('..')) config['core.hooksPath'] = hooks;
  return config;
}

async function addressFor(git: Git, remote: string, use: 'fetch' | 'push'): Promise<string> {
  const url = await remoteUrl(git, remote, use);
  if (addressOf(url).transport === 'path') return url.includes('://') ? url : resolve(git.folder, url);
  // ssh needs the account's name, which is no secret.
  const account = /^ssh:\/\/([^\s/:@]+)(?::[^\s/]*)?@/.exec(url)?.[1];
  return account ? withoutCredentials(url).replace('://', `://${account}@`) : withoutCredentials(url);
}
