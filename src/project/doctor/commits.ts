import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findProgram } from '../../system/environment/environment.ts';
import { entriesOf } from '../../system/folders.ts';
import { readCommitter, requireIdentity } from '../../system/git/checkout.ts';
import type { Git } from '../../system/git/git.ts';
import { hooksFolderOf } from '../../system/git/worktrees/commands.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { type Finding, ok, problem, warning } from './finding.ts';
import { probe } from './probe.ts';

// These checks tell whether git would commit with nobody there: the identity, signing and the hooks.

const KEY_LIST_MS = 5000;
const SIGNERS: Record<string, string> = { openpgp: 'gpg', x509: 'gpgsm', ssh: 'ssh-keygen' };
export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'pre-push'];
const OR_TURN_OFF = 'or stop signing here: git config commit.gpgsign false';

export async function checkIdentity(git: Git): Promise<Finding> {
  await requireIdentity(git);
  return ok('identity', await readCommitter(git));
}

/** It never signs, since that may prompt or wait for a touch. `asksSigner` lets it list the signer's keys. */
export async function checkSigning(git: Git, asksSigner: boolean): Promise<Finding> {
  if ((await git.config('commit.gpgsign', 'bool')) !== 'true') return ok('signing', 'off');
  const setting = (key: string) => git.config(key, 'path');
  const format = (await setting('gpg.format')) ?? 'openpgp';
  const named =
    (await setting(`gpg.${format}.program`)) ?? (format === 'openpgp' ? await setting('gpg.program') : null);
  const name = named ?? SIGNERS[format] ?? format;
  const program = findProgram(name, git.env, git.folder);
  if (!program)
    return problem('signing', `Commits are signed with ${name}, which is not installed.`, `Install it, ${OR_TURN_OFF}`);

  const key = await setting('user.signingkey');
  const cure = `Name your key with "git config user.signingkey", ${OR_TURN_OFF}`;
  if (format === 'ssh') {
    if (!key && !(await setting('gpg.ssh.defaultKeyCommand')))
      return problem('signing', 'Commits are signed with ssh, and no key is named.', cure);
    const isFile = key && !/^(key::|ssh-)/.test(key);
    if (isFile && !existsSync(resolve(git.folder, key)))
      return problem('signing', `The signing key ${key} does not exist.`, cure);
  } else if (asksSigner && /(^|\/)gpg(2|sm)?$/.test(name)) {
    const owner = key ?? (await readCommitter(git));
    const argv = [program, '--batch', '--list-secret-keys', '--', owner];
    const { isOk, timedOut } = await probe(argv, git.folder, git.env, KEY_LIST_MS);
    if (!isOk && !timedOut) return problem('signing', `${name} has no secret key for ${owner}.`, cure);
  }
  return ok('signing', `on, with ${name}; the key has to stay unlocked for as long as a run lasts`);
}

export async function checkHooks(git: Git): Promise<Finding> {
  const [setting, folder] = await Promise.all([git.config('core.hooksPath'), hooksFolderOf(git)]);
  if (setting === '/dev/null') return ok('hooks', 'turned off by core.hooksPath');
  const names = entriesOf(folder).map(({ name }) => name);
  if (setting && names.length === 0) {
    return warning(
      'hooks',
      `core.hooksPath is ${setting}, where there is nothing, so git runs no hook and does not say so.`,
      'Install the project\'s hooks, or have a "setup" command do it. If it has none: git config --unset core.hooksPath',
    );
  }
  const hooks = COMMIT_HOOKS.filter((name) => names.includes(name));
  const skipped = hooks.map((name) => join(folder, name)).filter((hook) => !findProgram(hook, git.env, git.folder));
  if (skipped.length === 0) return ok('hooks', hooks.join(', ') || 'none');
  const text = `git skips a hook that is not executable: ${skipped.join(', ')}`;
  return warning('hooks', text, `If it is meant to run: ${shellJoin(['chmod', '+x', ...skipped])}`);
}
