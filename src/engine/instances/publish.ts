import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { inert } from '../../briefs/forge-text.ts';
import { explainFailure, KliqueError } from '../../errors.ts';
import { withTemplate } from '../../forges/template.ts';
import { forgeSettingsOf } from '../../project/config/forge-settings.ts';
import { loadConfig } from '../../project/config/load.ts';
import type { Config } from '../../project/config/schema.ts';
import { listCommits, listSubjects } from '../../system/git/commits/log.ts';
import { type Change, changesBetween } from '../../system/git/diff/diff.ts';
import { requireNothingExposed } from '../../system/git/filters/plain-text-secrets.ts';
import { findUnfinished } from '../../system/git/refs/head.ts';
import { currentBranch } from '../../system/git/refs/refs.ts';
import { pushRemote, requireRemote } from '../../system/git/remote.ts';
import { stageTree } from '../../system/git/trees/private-index.ts';
import { requireSuccess } from '../../system/runner/failure.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { shortId } from '../../text/words.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { commitWithHooks } from '../../worktree/hooks.ts';
import { findPrivateFiles, findPrivateLinks, privateFilesError } from '../../worktree/private-files.ts';
import { pushBranch } from '../../worktree/push.ts';
import { reachForge } from '../delivery/forge.ts';
import { templateAt } from '../delivery/pr-template.ts';
import type { InstanceContext } from './context.ts';

/** Commits what is not committed, with the repository's hooks. Returns whether there was anything. */
export async function commitWork(context: InstanceContext, message: string): Promise<boolean> {
  const { git, path } = context.worktree;
  const tree = context.instance.paused ? null : await currentTree(git, 'HEAD');
  if (!tree) return false;
  const unfinished = await findUnfinished(git);
  if (unfinished)
    throw new KliqueError(`A git ${unfinished} is unfinished in ${path}.`, 'Finish or abort it first.', 1);
  if (!(await followBranch(context)))
    throw new KliqueError(`HEAD is on no branch in ${path}.`, 'Switch to one there first.', 1);
  if (tree === (await git.resolve('HEAD^{tree}'))) return false;
  const changes = await changesBetween(git, 'HEAD', tree);
  await requireNothingPrivate(context, changes, `Delete that in ${path}, or have git ignore it.`);
  await requireNothingExposed(git, 'HEAD', tree, changes);
  await stageTree(git, tree);
  requireSuccess('git commit', await commitWithHooks(context.worktree, printable(message), 'git.log'));
  return true;
}

export async function push(context: InstanceContext, message: string): Promise<string> {
  const { hasCommitted, remote } = await commitForPush(context, message);
  const { branch } = context.instance;
  if (!remote)
    return `${hasCommitted ? 'Committed' : 'Nothing to commit'} on ${branch}. There is no remote to push to.`;
  await pushTo(context, remote);
  return `${hasCommitted ? 'Committed and pushed' : 'Pushed'} ${branch} to ${remote}.`;
}

export async function openPullRequest(context: InstanceContext, title: string, config: Config): Promise<string> {
  const { remote } = await commitForPush(context, title);
  const { base, branch, has_pr: hasOne, pr_url: known } = context.instance;
  if (!remote)
    throw new KliqueError(
      `The work is committed on ${branch}, but there is no remote for a pull request.`,
      'Add one with: git remote add',
      1,
    );
  if (hasOne) {
    await pushTo(context, remote);
    return `Pushed. Its pull request is ${known ?? 'open already.'}`;
  }

  const git = context.worktree.checkout;
  const subjects = await listSubjects(git, { tip: `refs/heads/${branch}`, not: [base.commit] });
  if (subjects.length === 0)
    throw new KliqueError(`${branch} has no commit beyond ${base.name}, so there is nothing to ask for.`, '', 1);
  const target = config.pr_remote ? await requireRemote(git, config.pr_remote, 'pr_remote') : remote;
  const prefix = [target, remote].map((name) => `${name}/`).find((start) => base.name.startsWith(start)) ?? '';
  const template = await templateAt(git, base.commit);
  // The title is the person's. The agent may have written any other subject.
  const list = subjects.map((text) => `- ${text === title ? text : inert(text)}`).join('\n');
  const request = {
    title: oneLine(title),
    body: template ? withTemplate(list, template) : `${list}\n`,
    head: branch,
    base: base.name.slice(prefix.length),
    draft: false,
  };
  await pushTo(context, remote);
  // An instance may change its branch, and each branch has its own pull request.
  const folder = context.worktree.runner.file(`pr-${createHash('sha256').update(branch).digest('hex').slice(0, 12)}`);
  const reach = () => reachForge({ push: remote, pr: target }, forgeSettingsOf(config), context.worktree, folder);
  const { url, wasOpen } = await explainFailure(
    'The branch is pushed, but opening its pull request failed.',
    async () => (await reach()).open(request),
  );
  context.update({ has_pr: true, pr_url: url });
  if (wasOpen) return `Pushed. Its pull request is ${url}`;
  return url ? `Opened ${url}` : 'pr_command succeeded, and printed no URL.';
}

/** The person asked for the branch that they were shown, so another is named to them before anything is done to it. */
async function commitForPush(context: InstanceContext, message: string) {
  const shown = context.instance.branch;
  if (!context.instance.paused && existsSync(context.worktree.path)) await followBranch(context);
  if (context.instance.branch !== shown) {
    const cure = 'Nothing was pushed. Ask again to commit to that branch and push it.';
    throw new KliqueError(`The worktree has moved from ${shown} to the branch ${context.instance.branch}.`, cure, 1);
  }
  const hasCommitted = await commitWork(context, message);
  const git = context.worktree.checkout;
  const { push_remote: chosen } = loadConfig(context.home.folder, context.instance.repo).config;
  const remote = await (chosen ? requireRemote(git, chosen, 'push_remote') : pushRemote(git, shown));
  return { hasCommitted, remote };
}

/** The person directs this agent, so a branch that it has switched to is the one that they mean. */
async function followBranch(context: InstanceContext): Promise<string | null> {
  const branch = await currentBranch(context.worktree.git);
  if (branch && branch !== context.instance.branch) context.update({ branch, has_pr: false, pr_url: null });
  return branch;
}

async function requireNothingPrivate({ home, worktree }: InstanceContext, changes: readonly Change[], cure: string) {
  const found = [...(await findPrivateFiles(worktree, changes)), ...(await findPrivateLinks(worktree, home, changes))];
  if (found.length > 0) throw privateFilesError(found, cure);
}

async function pushTo(context: InstanceContext, remote: string): Promise<void> {
  const { branch, base, paused } = context.instance;
  const git = context.worktree.checkout;
  const range = { tip: `refs/heads/${branch}`, not: [base.commit], notOnRemote: '*', only: 'no-merges' } as const;
  for (const commit of (await listCommits(git, range)).reverse()) {
    const parent = await git.resolve(`${commit}^`);
    const cure = `Nothing was pushed. Take it out of ${shortId(commit)}, or push the branch yourself.`;
    if (parent) await requireNothingPrivate(context, await changesBetween(git, parent, commit), cure);
  }
  await pushBranch(context.worktree, { remote, branch }, !paused);
}
