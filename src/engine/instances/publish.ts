import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { inert } from '../../briefs/forge-text.ts';
import { KliqueError } from '../../errors.ts';
import type { Forge } from '../../forges/forge.ts';
import { withTemplate } from '../../forges/template.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import { loadConfig } from '../../project/config/load.ts';
import type { Config } from '../../project/config/schema.ts';
import { type Change, changesBetween } from '../../system/git/diff/diff.ts';
import { requireNothingExposed } from '../../system/git/filters/exposed.ts';
import { Git } from '../../system/git/git.ts';
import { hasConflicts, readHead } from '../../system/git/head.ts';
import { pushRemote, requireRemote } from '../../system/git/remote.ts';
import { stageTree } from '../../system/git/trees/private-index.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { shortId } from '../../text/words.ts';
import { fileOf, runLoggedGit, worktreeGit } from '../../worktree/context.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { findPrivateFiles, privateFilesError } from '../../worktree/private-files.ts';
import { templateAt } from '../delivery/pr-template.ts';
import { reachForge } from '../delivery/reach-forge.ts';
import type { InstanceContext } from './instances.ts';

/** Commits what is not committed, with the repository's hooks. Returns whether there was anything. */
export async function commitWork(job: InstanceContext, message: string): Promise<boolean> {
  const git = worktreeGit(job);
  const tree = job.instance.paused ? null : await currentTree(git, 'HEAD');
  if (!tree) return false;
  const { unfinished } = await readHead(git, job.branch);
  if (unfinished || (await hasConflicts(git))) {
    throw new KliqueError(
      `A git ${unfinished ?? 'conflict'} is unfinished in ${job.worktree}.`,
      'Finish or abort it first.',
      1,
    );
  }
  if (!(await followBranch(job)))
    throw new KliqueError(`HEAD is on no branch in ${job.worktree}.`, 'Switch to one there first.', 1);
  if (tree === (await git.resolve('HEAD^{tree}'))) return false;
  const changes = await changesBetween(git, 'HEAD', tree);
  await requireNothingPrivate(job, changes, `Delete that in ${job.worktree}, or have git ignore it.`);
  await requireNothingExposed(git, 'HEAD', tree, changes);
  await stageTree(git, tree);
  writeFileSync(fileOf(job, 'message.txt'), printable(message));
  await runLoggedGit(
    job,
    git,
    ['commit', '--quiet', '--cleanup=whitespace', '--file', fileOf(job, 'message.txt')],
    'git commit',
  );
  return true;
}

export async function push(job: InstanceContext, message: string): Promise<string> {
  const { hasCommitted, remote } = await commitForPush(job, message);
  if (remote) await pushTo(job, remote);
  if (remote) return `${hasCommitted ? 'Committed and pushed' : 'Pushed'} ${job.branch} to ${remote}.`;
  return `${hasCommitted ? 'Committed' : 'Nothing to commit'} on ${job.branch}. There is no remote to push to.`;
}

export async function openPullRequest(job: InstanceContext, title: string): Promise<string> {
  const { remote } = await commitForPush(job, title);
  const { base, has_pr: hasOne, pr_url: known } = job.instance;
  if (!remote)
    throw new KliqueError(
      `The work is committed on ${job.branch}, but there is no remote for a pull request.`,
      'Add one with: git remote add',
      1,
    );
  if (hasOne) {
    await pushTo(job, remote);
    return `Pushed. Its pull request is ${known ?? 'open already.'}`;
  }

  const git = new Git(job.repo, job.env);
  const subjects = await git.run([
    'log',
    '--reverse',
    '--no-show-signature',
    '--format=- %s',
    `${base.commit}..refs/heads/${job.branch}`,
    '--',
  ]);
  if (!subjects)
    throw new KliqueError(`${job.branch} has no commit beyond ${base.name}, so there is nothing to ask for.`, '', 1);
  const { config } = loadConfig(job.home.folder, job.repo);
  const target = config.pr_remote ? await requireRemote(git, config.pr_remote, 'pr_remote') : remote;
  const prefix = [target, remote].map((name) => `${name}/`).find((start) => base.name.startsWith(start)) ?? '';
  const template = await templateAt(git, base.commit);
  // The title is the person's. The agent may have written any other subject.
  const list = subjects.replace(/(?<=(?:^|\n)- )[^\n]*/g, (text) => (text === title ? text : inert(text)));
  const request = {
    title: oneLine(title),
    body: template ? withTemplate(list, template) : `${list}\n`,
    head: job.branch,
    base: base.name.slice(prefix.length),
    draft: false,
  };
  await pushTo(job, remote);
  const { url, wasOpen } = await forgeOf(job, config, remote, target)
    .then((forge) => forge.open(request))
    .catch((error: unknown) => {
      if (!(error instanceof KliqueError)) throw error;
      throw new KliqueError('The branch is pushed, but opening its pull request failed.', error.message, 1);
    });
  job.update({ has_pr: true, pr_url: url });
  if (wasOpen) return `Pushed. Its pull request is ${url}`;
  return url ? `Opened ${url}` : 'pr_command succeeded, and printed no URL.';
}

async function forgeOf(job: InstanceContext, config: Config, remote: string, target: string): Promise<Forge> {
  const { repo: cwd, env, lock, timeoutMs, abort } = job;
  // An instance may change its branch, and each branch has its own pull request.
  const folder = fileOf(job, `pr-${createHash('sha256').update(job.branch).digest('hex').slice(0, 12)}`);
  return reachForge({ push: remote, pr: target }, forgeSettingsOf(config), {
    env,
    cwd,
    folder,
    lock,
    timeoutMs,
    abort,
  });
}

/** The person asked for the branch that they were shown, so another is named to them before anything is done to it. */
async function commitForPush(job: InstanceContext, message: string) {
  const shown = job.branch;
  if (!job.instance.paused && existsSync(job.worktree)) await followBranch(job);
  if (job.branch !== shown) {
    const cure = 'Nothing was pushed. Ask again to commit to that branch and push it.';
    throw new KliqueError(`The worktree has moved from ${shown} to the branch ${job.branch}.`, cure, 1);
  }
  const hasCommitted = await commitWork(job, message);
  const git = new Git(job.repo, job.env);
  const { push_remote: chosen } = loadConfig(job.home.folder, job.repo).config;
  return {
    hasCommitted,
    remote: await (chosen ? requireRemote(git, chosen, 'push_remote') : pushRemote(git, job.branch)),
  };
}

/** The person directs this agent, so a branch that it has switched to is the one that they mean. Null if on none. */
async function followBranch(job: InstanceContext): Promise<string | null> {
  const branch = (await worktreeGit(job).ask(['symbolic-ref', '-q', 'HEAD']))?.replace('refs/heads/', '') ?? null;
  if (branch && branch !== job.branch) job.update({ branch, has_pr: false, pr_url: null });
  return branch;
}

async function requireNothingPrivate(job: InstanceContext, changes: readonly Change[], cure: string): Promise<void> {
  const options = { places: [job.repo, job.home.folder], isListed: () => false };
  const found = await findPrivateFiles(new Git(job.repo, job.env), job.worktree, changes, options);
  if (found.length > 0) throw privateFilesError(found, cure);
}

async function pushTo(job: InstanceContext, remote: string): Promise<void> {
  const ref = `refs/heads/${job.branch}`;
  // From the worktree where it has the branch, so that a pre-push hook sees these files.
  const from = job.instance.paused || !existsSync(job.worktree) ? new Git(job.repo, job.env) : worktreeGit(job);
  const commits = await from.run([
    'rev-list',
    '--no-merges',
    ref,
    '--not',
    job.instance.base.commit,
    '--remotes',
    '--',
  ]);
  for (const commit of commits.split('\n').filter(Boolean)) {
    const parent = await from.resolve(`${commit}^`);
    const cure = `Nothing was pushed. Take it out of ${shortId(commit)}, or push the branch yourself.`;
    if (parent) await requireNothingPrivate(job, await changesBetween(from, parent, commit), cure);
  }
  await runLoggedGit(
    job,
    from,
    ['push', '--no-follow-tags', '--set-upstream', '--', remote, `${ref}:${ref}`],
    `Pushing to ${remote}`,
  );
}
