/** Runs the repository's hooks where git cannot: for a new worktree, and in the sandbox, which git itself is never in. */

import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { findProgram } from '../system/environment/environment.ts';
import { entriesOf } from '../system/folders.ts';
import { commitStaged } from '../system/git/commits/create.ts';
import type { Git } from '../system/git/git.ts';
import { gitFolderOf } from '../system/git/trees/private-index.ts';
import { hooksFolderOf } from '../system/git/worktrees/commands.ts';
import { makeStandIn, stageAsIn } from '../system/git/worktrees/stand-in.ts';
import { isWithin } from '../system/paths.ts';
import type { Finished } from '../system/runner/process-group.ts';
import { programsNamedIn } from '../system/sandbox/programs.ts';
import type { Worktree } from './worktree.ts';

const MESSAGE_FILE = 'COMMIT_EDITMSG';
const MAX_MESSAGE_BYTES = 2 ** 20;
const WITH_INPUT = 'input=$1; shift; printf "%s\\n" "$input" | "$@"';

interface Call {
  args?: readonly string[];
  input?: string;
  /** A commit's message. The file that holds it is the hook's first argument. */
  message?: string;
}

/** The hook that git would run in this folder. */
export async function findHook(git: Git, name: string): Promise<string | null> {
  return findProgram(join(await hooksFolderOf(git), name), {}, '/');
}

/** `message` is the commit's message as the hook left it. */
export async function runHook(worktree: Worktree, hook: string, logName: string, { args = [], input, message }: Call) {
  const { runner, git, lease, path, sandbox } = worktree;
  const standIn = runner.file('stand-in.git');
  const file = join(standIn, MESSAGE_FILE);
  const call = [hook, ...(message === undefined ? [] : [file]), ...args];
  const argv = input === undefined ? call : ['/bin/sh', '-c', WITH_INPUT, 'sh', input, ...call];
  if (!sandbox) return { result: await runner.runHook(argv, lease.lock, logName), message };
  await makeStandIn(git, standIn);
  if (message !== undefined) writeFileSync(file, message);
  const PATH = [join(standIn, 'bin'), runner.environmentIn(path).PATH].join(delimiter);
  const variables = {
    PATH,
    GIT_DIR: standIn,
    GIT_INDEX_FILE: join(standIn, 'index'),
    GIT_EDITOR: ':',
    GIT_LFS_SKIP_PUSH: '1',
  };
  // husky's stubs run the hooks in the folder above theirs.
  const folder = basename(dirname(hook)) === '_' ? dirname(dirname(hook)) : dirname(hook);
  const read = isWithin(folder, path) ? [] : [folder];
  // A hook in the worktree may be an agent's, so what it names is not shown.
  const programs = read.flatMap((one) => [
    ...entriesOf(one).map(({ name }) => join(one, name)),
    ...programsNamedIn(hook, worktree.repo),
  ]);
  try {
    const result = await runner.runHook(argv, lease.lock, logName, { variables, write: [standIn], read, programs });
    if (basename(hook) === 'pre-commit') await stageAsIn(git, standIn);
    // A link would have klique read, on the hook's behalf, a file that the sandbox hides.
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return {
      result,
      message: stats?.isFile() && stats.size <= MAX_MESSAGE_BYTES ? readFileSync(file, 'utf8') : message,
    };
  } finally {
    rmSync(standIn, { recursive: true, force: true });
  }
}

/**
 * Commits the index as the person would, with the hooks. As with git, the status is 1 if a hook refuses, and the
 * worktree has a draft of the message once `pre-commit` has passed.
 */
export async function commitWithHooks(worktree: Worktree, message: string, logName: string): Promise<Finished> {
  const { git, runner, sandbox } = worktree;
  if (!sandbox) return commitStaged(git, runner, message, logName);
  let draft = message;
  for (const name of ['pre-commit', 'prepare-commit-msg', 'commit-msg']) {
    const hook = await findHook(git, name);
    if (!hook) continue;
    if (name !== 'pre-commit') writeFileSync(join(gitFolderOf(git.folder), MESSAGE_FILE), draft);
    const call = name === 'pre-commit' ? {} : { message: draft, args: name === 'commit-msg' ? [] : ['message'] };
    const { result, message: edited = draft } = await runHook(worktree, hook, logName, call);
    if (!result.passed) return { ...result, code: 1 };
    draft = edited;
  }
  const result = await commitStaged(git, runner, draft, logName);
  const after = result.passed && (await findHook(git, 'post-commit'));
  if (after) await runHook(worktree, after, 'post-commit.log', {});
  return result;
}
