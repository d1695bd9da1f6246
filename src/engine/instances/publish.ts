import { existsSync, writeFileSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { KliqueError } from '../../errors.ts';
import { existingIn, forgeCommand, urlIn, variablesOf } from '../../forges/pull-request.ts';
import { Git } from '../../git/git.ts';
import { hasConflicts, readHead } from '../../git/head.ts';
import { stageTree } from '../../git/private-index.ts';
import { pushRemote } from '../../git/remote.ts';
import { currentTree } from '../../git/work-tree.ts';
import { readEnds } from '../../shell/files.ts';
import { runCommand } from '../../shell/job.ts';
import { oneLine, plainOutput, printable } from '../../text/printable.ts';
import { fileOf, jobOptions, requireSuccess, runSlowGit, worktreeGit } from '../site.ts';
import type { InstanceJob } from './instances.ts';

/** Commits what is not committed, with the repository's hooks. Returns whether there was anything. */
export async function commitWork(job: InstanceJob, message: string): Promise<boolean> {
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
  await stageTree(git, tree);
  writeFileSync(fileOf(job, 'message.txt'), printable(message));
  await runSlowGit(
    job,
    git,
    ['commit', '--quiet', '--cleanup=whitespace', '--file', fileOf(job, 'message.txt')],
    'git commit',
  );
  return true;
}

export async function push(job: InstanceJob, message: string): Promise<string> {
  const { hasCommitted, remote } = await commitForPush(job, message);
  if (remote) await pushTo(job, remote);
  if (remote) return `${hasCommitted ? 'Committed and pushed' : 'Pushed'} ${job.branch} to ${remote}.`;
  return `${hasCommitted ? 'Committed' : 'Nothing to commit'} on ${job.branch}. There is no remote to push to.`;
}

export async function openPullRequest(job: InstanceJob, title: string): Promise<string> {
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
  await pushTo(job, remote);
  const bodyFile = fileOf(job, 'pr-body.md');
  writeFileSync(bodyFile, `${subjects}\n`);
  const baseName = base.name.startsWith(`${remote}/`) ? base.name.slice(remote.length + 1) : base.name;
  const { command, name } = forgeCommand(loadConfig(job.home.folder, job.repo).config.pr_command);
  const options = jobOptions(job, job.repo, 'pr.log');
  const env = { ...job.env, ...variablesOf({ title: oneLine(title), bodyFile, head: job.branch, base: baseName }) };
  const result = await runCommand(command, { ...options, env });
  const output = plainOutput(readEnds(options.logPath, 0, 8000));
  const existing = result.code === 0 ? null : existingIn(output);
  if (!existing) requireSuccess(`The branch is pushed, but "${name}"`, result, options);
  const url = existing ?? urlIn(output);
  job.update({ has_pr: true, pr_url: url });
  if (existing) return `Pushed. Its pull request is ${existing}`;
  return url ? `Opened ${url}` : `"${name}" succeeded, and printed no URL.`;
}

/** The person asked for the branch that they were shown, so another is named to them before anything is done to it. */
async function commitForPush(job: InstanceJob, message: string) {
  const shown = job.branch;
  if (!job.instance.paused && existsSync(job.worktree)) await followBranch(job);
  if (job.branch !== shown) {
    const cure = 'Nothing was pushed. Ask again to commit to that branch and push it.';
    throw new KliqueError(`The worktree has moved from ${shown} to the branch ${job.branch}.`, cure, 1);
  }
  const hasCommitted = await commitWork(job, message);
  return { hasCommitted, remote: await pushRemote(new Git(job.repo, job.env), job.branch) };
}

/** The person directs this agent, so a branch that it has switched to is the one that they mean. Null if on none. */
async function followBranch(job: InstanceJob): Promise<string | null> {
  const branch = (await worktreeGit(job).ask(['symbolic-ref', '-q', 'HEAD']))?.replace('refs/heads/', '') ?? null;
  if (branch && branch !== job.branch) job.update({ branch, has_pr: false, pr_url: null });
  return branch;
}

async function pushTo(job: InstanceJob, remote: string): Promise<void> {
  const ref = `refs/heads/${job.branch}`;
  // From the worktree where it has the branch, so that a pre-push hook sees these files.
  const from = job.instance.paused || !existsSync(job.worktree) ? new Git(job.repo, job.env) : worktreeGit(job);
  await runSlowGit(job, from, ['push', '--set-upstream', '--', remote, `${ref}:${ref}`], `Pushing to ${remote}`);
}
