import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { oneLine } from '../../text/printable.ts';
import { readEnds } from '../files.ts';
import { requireSuccess } from '../runner/failure.ts';
import type { Git } from './git.ts';
import { requireRepository } from './worktrees/links.ts';

/** Where git would push this branch, or null when there is no remote or no telling which. */
export async function pushRemote(git: Git, branch: string): Promise<string | null> {
  const remotes = await git.lines(['remote']);
  const chosen = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const configured = await Promise.all(chosen.map((key) => git.config(key)));
  const fallback = remotes.length === 1 ? remotes[0] : 'origin';
  return [...configured, fallback].find((name) => name && remotes.includes(name)) ?? null;
}

/** The remotes that a run from this base would use, and the URL of each remote. */
export async function readRemotes(git: Git, base: string) {
  const listed = [...(await git.run(['remote', '-v'])).matchAll(/^(\S+)\t(.*) \(push\)$/gm)];
  const urls: Record<string, string> = {};
  // git pushes to each of a remote's addresses.
  for (const [, name = '', url = ''] of listed) urls[name] = Object.hasOwn(urls, name) ? `${urls[name]}, ${url}` : url;
  const names = Object.keys(urls);
  if (names.length === 0) return { push: null, pr: null, urls };
  const [pushDefault, upstream] = await Promise.all([
    git.config('remote.pushDefault'),
    git.config(`branch.${base}.remote`),
  ]);
  const first = (...choices: (string | null | undefined)[]) =>
    choices.find((name) => name && names.includes(name)) ?? null;
  const usual = names.length === 1 ? names[0] : 'origin';
  return { push: first(pushDefault, usual), pr: first(upstream, base.split('/')[0], usual), urls };
}

/** `key` is the setting that names it. */
export async function requireRemote(git: Git, name: string, key: string): Promise<string> {
  if ((await git.lines(['remote'])).includes(name)) return name;
  const cure = 'Add it with "git remote add", or change the config.';
  throw new KliqueError(`The config's "${key}" is "${oneLine(name)}", but there is no such remote.`, cure);
}

export function remoteUrl(git: Git, remote: string, use: 'fetch' | 'push'): Promise<string> {
  return git.run(['remote', 'get-url', ...(use === 'push' ? ['--push'] : []), '--', remote]);
}

/** Asks the remote for these branches' commits, and for the branch that its HEAD is on. */
export async function listRemote(git: Git, remote: string, branches: readonly string[]) {
  const refs = ['HEAD', ...branches.map((branch) => `refs/heads/${branch}`)];
  const result = await git.attemptLogged(['ls-remote', '--symref', '--', remote, ...refs]);
  requireSuccess('Reaching the remote', result);
  const output = readEnds(result.log, 0, 100_000);
  const tips = new Map(
    [...output.matchAll(/^([0-9a-f]{40,})\trefs\/heads\/(.+)$/gm)].map(([, commit, name]) => [name, commit]),
  );
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(output)?.[1];
  if (head && !tips.has(head)) tips.set(head, /^([0-9a-f]{40,})\tHEAD$/m.exec(output)?.[1]);
  return { tips, head };
}

/** Gets the objects of a commit that `listRemote` has told of, unless they are here. */
export async function fetchTip(git: Git, remote: string, branch: string, commit: string | undefined) {
  if (!commit || (await git.resolve(`${commit}^{commit}`))) return commit ?? null;
  const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', remote, `refs/heads/${branch}`];
  await git.runLogged(args, `Fetching ${branch}`);
  if (await git.resolve(`${commit}^{commit}`)) return commit;
  throw new KliqueError(`${branch} changed on the remote while it was being fetched.`, 'Retry.', 1);
}

export interface Push {
  remote: string;
  branch: string;
  /** Without it, the branch is pushed as it is, and tracks the remote's from then on. */
  commit?: string;
  /** The remote's commit, which the push may drop. */
  replacing?: string;
}

export function pushRef(git: Git, { remote, branch, commit, replacing }: Push): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const flags = [
    ...(commit ? [] : ['--set-upstream']),
    ...(replacing ? [`--force-with-lease=${ref}:${replacing}`] : []),
  ];
  return git.runLogged(
    ['push', '--no-follow-tags', ...flags, '--', remote, `${commit ?? ref}:${ref}`],
    `Pushing to ${remote}`,
  );
}

/** What git would tell a pre-push hook. */
export async function prePushCall(git: Git, { remote, branch, commit: given, replacing }: Push) {
  const ref = `refs/heads/${branch}`;
  const commit = given ?? (await git.idOf(ref));
  const there = replacing ?? (await git.resolve(`refs/remotes/${remote}/${branch}`)) ?? '0'.repeat(commit.length);
  const url = (await remoteUrl(git, remote, 'push')).replace(/^(https?:\/\/)[^/]*@/, '$1');
  return { commit, args: [remote, url], input: `${given ?? ref} ${commit} ${ref} ${there}` };
}

/** Git LFS uploads from its pre-push hook, which has no login in a sandbox. */
export async function pushLargeFiles(git: Git, { remote, branch, commit }: Push): Promise<void> {
  if (!existsSync(join(requireRepository(git.folder), 'lfs', 'objects'))) return;
  await git.runLogged(['lfs', 'push', remote, commit ?? branch], `Pushing large files to ${remote}`);
}
