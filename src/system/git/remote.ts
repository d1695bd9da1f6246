import { KliqueError } from '../../errors.ts';
import { oneLine } from '../../text/printable.ts';
import type { Git } from './git.ts';

/** Where git would push this branch, or null when there is no remote or no telling which. */
export async function pushRemote(git: Git, branch: string): Promise<string | null> {
  const remotes = (await git.run(['remote'])).split('\n').filter(Boolean);
  const chosen = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const configured = await Promise.all(chosen.map((key) => git.ask(['config', key])));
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
    git.ask(['config', 'remote.pushDefault']),
    git.ask(['config', `branch.${base}.remote`]),
  ]);
  const first = (...choices: (string | null | undefined)[]) =>
    choices.find((name) => name && names.includes(name)) ?? null;
  const usual = names.length === 1 ? names[0] : 'origin';
  return { push: first(pushDefault, usual), pr: first(upstream, base.split('/')[0], usual), urls };
}

/** `key` is the setting that names it. */
export async function requireRemote(git: Git, name: string, key: string): Promise<string> {
  if ((await git.run(['remote'])).split('\n').includes(name)) return name;
  const cure = 'Add it with "git remote add", or change the config.';
  throw new KliqueError(`The config's "${key}" is "${oneLine(name)}", but there is no such remote.`, cure);
}
