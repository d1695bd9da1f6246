import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { Git } from './git.ts';
import { listRefs } from './refs/refs.ts';

const ADDING_MS = 250;

/** The root of the checkout that holds this folder, or null outside any. */
export async function checkoutOf(folder: string, env: Environment): Promise<string | null> {
  const { code, stdout, stderr } = await new Git(folder, env).attempt(['rev-parse', '--show-toplevel']);
  if (code === 0) return stdout.replace(/\n$/, '');
  if (/not a git repository|must be run in a work tree/.test(stderr)) return null;
  throw new KliqueError(`git cannot read the repository at ${folder}:`, stderr.trim());
}

export interface Base {
  /** The branch or ref, for people. */
  name: string;
  commit: string;
}

/** What a run starts from: the ref given, else the checkout's HEAD. */
export async function resolveBase(git: Git, ref: string | null): Promise<Base> {
  const commit = await git.resolve(`${ref ?? 'HEAD'}^{commit}`);
  if (commit)
    return { commit, name: ref ?? (await git.ask(['symbolic-ref', '--short', '-q', 'HEAD'])) ?? commit.slice(0, 12) };
  if (ref)
    throw new KliqueError(`--base ${ref} names no commit in ${git.folder}.`, 'Give a branch, a tag or a commit.');
  throw new KliqueError(
    `The repository at ${git.folder} has no commits yet, so there is nothing to branch from.`,
    'Make a first commit, for example: git commit --allow-empty -m "Start"',
  );
}

export async function requireIdentity(git: Git): Promise<void> {
  // Left alone, git would make up an address from the host's name. EMAIL is a choice, so it counts.
  const strict = git.env.EMAIL ? [] : ['-c', 'user.useConfigOnly=true'];
  const identities = ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => git.ask([...strict, 'var', name]));
  if ((await Promise.all(identities)).every(Boolean)) return;
  throw new KliqueError(
    'git has no identity to commit with. Set your name and email:',
    '  git config --global user.name "Your Name"\n  git config --global user.email you@example.com',
  );
}

export interface Checkout {
  path: string;
  branch: string | null;
}

/** The main checkout and every linked worktree. */
export async function listCheckouts(git: Git): Promise<Checkout[]> {
  const list = () => git.run(['worktree', 'list', '--porcelain']);
  // git fails on a worktree that is being added at that very moment.
  const blocks = (await list().catch(() => sleep(ADDING_MS).then(list))).split('\n\n');
  return blocks.flatMap((block) => {
    const path = /^worktree (.+)$/m.exec(block)?.[1];
    return path ? [{ path, branch: /^branch refs\/heads\/(.+)$/m.exec(block)?.[1] ?? null }] : [];
  });
}

/** Refuses a name that git would, before anything is made. */
export async function requireBranchName(
  git: Git,
  branch: string,
  cure = 'Choose another name with --branch.',
): Promise<void> {
  const isValid = !branch.startsWith('-') && branch !== 'HEAD';
  if (!isValid || (await git.ask(['check-ref-format', `refs/heads/${branch}`])) === null) {
    throw new KliqueError(`"${branch}" is not a valid branch name.`, cure);
  }
  const others = (await listRefs(git, ['refs/heads/'])).map(({ name }) => name);
  const clash = others.find((other) => branch.startsWith(`${other}/`) || other.startsWith(`${branch}/`));
  if (clash) throw new KliqueError(`git cannot have a branch ${branch} beside the branch ${clash}.`, cure);
}

export async function readCommitter(git: Git): Promise<string> {
  return ((await git.ask(['var', 'GIT_COMMITTER_IDENT'])) ?? '').replace(/(?<=>) [^>]*$/, '');
}
