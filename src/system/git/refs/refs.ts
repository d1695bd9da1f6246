import type { Git } from '../git.ts';

/** `from` is where it must be now, and null when it must not exist. `why` goes into its reflog. */
export async function moveBranch(
  git: Git,
  branch: string,
  to: string,
  from: string | null,
  why: string,
): Promise<void> {
  await git.run(['update-ref', '-m', why, `refs/heads/${branch}`, to, from ?? '']);
}

/** Fails on a name that is taken or not valid. */
export async function createBranch(git: Git, branch: string, commit: string): Promise<void> {
  await git.run(['branch', '--no-track', '--', branch, commit]);
}

/** With `expected`, it fails if the ref has moved from there. */
export async function deleteRef(git: Git, ref: string, expected?: string): Promise<void> {
  await git.run(['update-ref', '-d', ref, ...(expected ? [expected] : [])]);
}

/** Takes HEAD off its branch. No file changes. */
export async function detachHead(git: Git, commit = 'HEAD'): Promise<void> {
  await git.run(['update-ref', '--no-deref', 'HEAD', commit]);
}

/** Puts HEAD on a branch. No file changes. */
export async function attachHead(git: Git, branch: string): Promise<void> {
  await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

/** Switches branch as a person would, with the files and the hook. */
export function switchBranch(git: Git, branch: string): Promise<void> {
  return git.runLogged(['checkout', '--quiet', branch, '--'], `Going back to ${branch}`);
}

/** Null when HEAD is detached. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.ask(['symbolic-ref', '-q', 'HEAD']))?.replace('refs/heads/', '') ?? null;
}

/** The full name of the ref that a name stands for. Empty for a commit's id, and for a name that git does not know. */
export async function fullRefName(git: Git, name: string): Promise<string> {
  return (await git.ask(['rev-parse', '--symbolic-full-name', '--verify', '--quiet', '--end-of-options', name])) ?? '';
}

/** What a person means by a name: a branch before a tag, and for HEAD its branch. `ref` is a commit where no ref is meant. */
export async function findRevision(git: Git, typed: string): Promise<{ ref: string; name: string } | null> {
  for (const revision of [`refs/heads/${typed}`, `refs/remotes/${typed}`, typed]) {
    const commit = await git.resolve(`${revision}^{commit}`);
    if (!commit?.match(/^\w+$/)) continue;
    const ref = await fullRefName(git, revision);
    return ref.startsWith('refs/')
      ? { ref, name: ref.replace(/^refs\/[^/]+\//, '') }
      : { ref: commit, name: commit.slice(0, 12) };
  }
  return null;
}

/** `name` is the ref without its first two parts, as in `origin/main`. */
export async function listRefs(git: Git, patterns: readonly string[], order: 'name' | 'newest' = 'name') {
  const sort = order === 'newest' ? ['--sort=-committerdate'] : [];
  const lines = await git.lines(['for-each-ref', ...sort, '--format=%(refname) %(objectname)', ...patterns]);
  return lines.map((line) => {
    const [ref = '', object = ''] = line.split(' ');
    return { ref, object, name: ref.replace(/^refs\/[^/]+\//, '') };
  });
}

/** The branches in these folders of refs that `base` has not merged, each with the message of its last commit. */
export async function unmergedBranches(git: Git, base: string, folders: readonly string[]) {
  const format = '--format=%(refname)%00%(symref)%00%(contents)%00';
  const output = await git.run(['for-each-ref', `--no-merged=${base}`, format, ...folders]);
  return [...output.matchAll(/(refs\/[^\0]+)\0([^\0]*)\0([^\0]*)\0/g)].flatMap(([, ref = '', symref, message = '']) =>
    symref ? [] : { ref, message: message.trim() },
  );
}
