import type { Git } from './git.ts';

/** Where git would push this branch, or null when there is no remote or no telling which. */
export async function pushRemote(git: Git, branch: string): Promise<string | null> {
  const remotes = (await git.run(['remote'])).split('\n').filter(Boolean);
  const chosen = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const configured = await Promise.all(chosen.map((key) => git.ask(['config', key])));
  const fallback = remotes.length === 1 ? remotes[0] : 'origin';
  return [...configured, fallback].find((name) => name && remotes.includes(name)) ?? null;
}
