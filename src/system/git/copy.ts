import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { orElse, unlessRefused } from '../../errors.ts';
import { readIfPresent, writeIfChanged } from '../files.ts';
import { requireIdentity } from './checkout.ts';
import { type Git, gitFailure, NO_HOOKS } from './git.ts';
import { attachHead, detachHead } from './refs/refs.ts';
import { requireRepository } from './worktrees/links.ts';

// Reads what a copy of a repository needs, and keeps such a copy.

export function objectFormatOf(git: Git): Promise<string> {
  return git.run(['rev-parse', '--show-object-format']);
}

/** The commits at which a shallow clone's history ends. */
export async function shallowCommits(git: Git): Promise<string[]> {
  const path = resolve(git.folder, await git.run(['rev-parse', '--git-path', 'shallow']));
  return readIfPresent(path)?.split('\n').filter(Boolean) ?? [];
}

/** The person's own rules, in the form of one .gitignore. The later ones count for more, as git has it. */
export async function readOwnIgnoreRules(git: Git): Promise<string> {
  const { XDG_CONFIG_HOME: config, HOME: home = '' } = git.env;
  const global =
    (await git.config('core.excludesFile', 'path')) ?? join(config || join(home, '.config'), 'git', 'ignore');
  return [global, excludePath(git)]
    .map((path) => orElse(() => readIfPresent(resolve(git.folder, path)), null) ?? '')
    .join('\n');
}

export function setOwnIgnoreRules(git: Git, rules: string): void {
  mkdirSync(dirname(excludePath(git)), { recursive: true });
  writeIfChanged(excludePath(git), rules);
}

function excludePath(git: Git): string {
  return join(requireRepository(git.folder), 'info', 'exclude');
}

export function remoteNames(git: Git): Promise<string[]> {
  return git.lines(['remote']);
}

/** It is safe to do twice. */
export async function initRepository(git: Git, objectFormat: string): Promise<void> {
  await git.run(['init', '--quiet', `--object-format=${objectFormat}`]);
}

export async function setConfig(git: Git, key: string, value: string): Promise<void> {
  if ((await git.ask(['config', '--local', '--', key])) !== value)
    await git.run(['config', '--local', '--replace-all', '--', key, value]);
}

export async function setRef(git: Git, ref: string, object: string): Promise<void> {
  await git.run([...NO_HOOKS, 'update-ref', '-m', 'klique: copied', ref, object]);
}

/** Puts the checkout on a commit, and on its branch if it has one. The files in `kept` stay as they are throughout. */
export async function moveCheckout(git: Git, commit: string, branch: string | null, kept: readonly string[]) {
  const input = ['.', ...kept.map((path) => `:(exclude,literal)${path}`)].map((pathspec) => `${pathspec}\0`).join('');
  const restore = [
    'restore',
    `--source=${commit}`,
    '--staged',
    '--worktree',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ];
  const { code, stderr } = await git.attempt([...NO_HOOKS, ...restore], { input });
  // The commit may hold no file but those that are kept.
  if (code !== 0 && !stderr.includes('did not match any file')) throw gitFailure(restore, git.folder, stderr);
  if (branch) await setRef(git, `refs/heads/${branch}`, commit);
  await (branch ? attachHead(git, branch) : detachHead(git, commit));
  await git.run([...NO_HOOKS, 'reset', '--quiet']);
}

/** Returns whether the checkout's branch could move on to the commit. */
export async function fastForward(git: Git, commit: string): Promise<boolean> {
  return (await git.ask([...NO_HOOKS, 'merge', '--quiet', '--ff-only', commit])) !== null;
}

export async function isBranchName(git: Git, name: string): Promise<boolean> {
  return (
    !name.startsWith('-') && name !== 'HEAD' && (await git.ask(['check-ref-format', `refs/heads/${name}`])) !== null
  );
}

/** The settings that make another git commit as this one would. Empty if this one has no identity. */
export async function readIdentity(git: Git): Promise<Record<string, string>> {
  if (!(await unlessRefused(() => requireIdentity(git).then(() => true)))) return {};
  const [, name = '', email = ''] = /^(.*) <(.*)>/.exec(await git.run(['var', 'GIT_AUTHOR_IDENT'])) ?? [];
  return { 'user.name': name, 'user.email': email };
}
