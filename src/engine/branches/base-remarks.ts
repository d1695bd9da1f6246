import type { Base } from '../../system/git/checkout.ts';
import { droppedFrom, findDropped } from '../../system/git/commits/dropped.ts';
import { countCommits } from '../../system/git/commits/log.ts';
import { uncommittedAmong } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { fullRefName } from '../../system/git/refs/refs.ts';
import { count, shortId, someOf } from '../../text/words.ts';

/** The ways in which the base is not what the person may take it for. No remote is asked. `paths` are the plan's. */
export async function remarksOnBase(
  git: Git,
  base: Base,
  remote: string | null,
  paths: readonly string[],
): Promise<string[]> {
  return (await Promise.all([remote ? remarksOnRemote(git, base, remote) : [], remarkOnEdits(git, paths)])).flat();
}

export function describeDropped(branch: string, holder: string, commits: readonly string[]): string {
  const ids = someOf(commits.map(shortId), 5);
  return `${branch} has been rewritten, and no longer has ${count(commits.length, 'commit')} that ${holder} holds: ${ids}.`;
}

async function remarksOnRemote(git: Git, base: Base, remote: string): Promise<string[]> {
  const branch = /^refs\/heads\/(.+)$/.exec(await fullRefName(git, base.name))?.[1];
  if (!branch) return [];
  const upstream = (await git.config(`branch.${branch}.merge`))?.replace(/^refs\/heads\//, '');
  for (const name of [branch, ...(upstream ? [upstream] : [])].map((one) => `${remote}/${one}`)) {
    const theirs = await git.resolve(`refs/remotes/${name}`);
    if (!theirs) continue;
    const dropped = await droppedFrom(git, await findDropped(git, `refs/remotes/${name}`, theirs), base.commit);
    if (dropped.length > 0)
      return [`${describeDropped(name, `your ${branch}`, dropped)} klique asks before it pushes that again.`];
    const behind = await countCommits(git, { tip: theirs, not: [base.commit] });
    return behind > 0 ? [`Your ${branch} is ${count(behind, 'commit')} behind ${name}, as last fetched.`] : [];
  }
  return [];
}

async function remarkOnEdits(git: Git, paths: readonly string[]): Promise<string[]> {
  const edited = await uncommittedAmong(git, paths);
  if (edited.length === 0) return [];
  return [`Your checkout has uncommitted edits to ${someOf(edited, 8)}, which the plan lists. No agent sees them.`];
}
