import { writeFileSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { KliqueError } from '../../errors.ts';
import { forgeCommand, urlIn, variablesOf } from '../../forges/pull-request.ts';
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
  const branch = await git.ask(['symbolic-ref', '--short', '-q', 'HEAD']);
  if (!branch) throw new KliqueError(`HEAD is on no branch in ${job.worktree}.`, 'Switch to one there first.', 1);
  // The person directs this agent, so a branch that it has switched to is the one that they mean.
  if (branch !== job.branch) job.update({ branch });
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
  const { hasCommitted, remote } = await commitAndPush(job, message);
  if (remote) return `${hasCommitted ? 'Committed and pushed' : 'Pushed'} ${job.branch} to ${remote}.`;
  return `${hasCommitted ? 'Committed' : 'Nothing to commit'} on ${job.branch}. There is no remote to push to.`;
}

export async function openPullRequest(job: InstanceJob, title: string): Promise<string> {
  const { remote } = await commitAndPush(job, title);
  const { base, pr_url: known } = job.instance;
  if (!remote)
    throw new KliqueError(
      `The work is committed on ${job.branch}, but there is no remote for a pull request.`,
      'Add one with: git remote add',
      1,
    );
  if (known) return `Pushed. Its pull request is ${known}`;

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
  const bodyFile = fileOf(job, 'pr-body.md');
  writeFileSync(bodyFile, `${subjects}\n`);
  const baseName = base.name.startsWith(`${remote}/`) ? base.name.slice(remote.length + 1) : base.name;
  const { command, name } = forgeCommand(loadConfig(job.home.folder, job.repo).config.pr_command);
  const options = jobOptions(job, job.repo, 'pr.log');
  const env = { ...job.env, ...variablesOf({ title: oneLine(title), bodyFile, head: job.branch, base: baseName }) };
  requireSuccess(`The branch is pushed, but "${name}"`, await runCommand(command, { ...options, env }), options);
  const url = urlIn(plainOutput(readEnds(options.logPath, 0, 8000)));
  job.update({ pr_url: url });
  return url ? `Opened ${url}` : `"${name}" succeeded, and printed no URL.`;
}

async function commitAndPush(job: InstanceJob, message: string) {
  const hasCommitted = await commitWork(job, message);
  const git = new Git(job.repo, job.env);
  const remote = await pushRemote(git, job.branch);
  const ref = `refs/heads/${job.branch}`;
  // From the worktree where it has the branch, so that a pre-push hook sees these files.
  const from = job.instance.paused ? git : worktreeGit(job);
  if (remote)
    await runSlowGit(job, from, ['push', '--set-upstream', '--', remote, `${ref}:${ref}`], `Pushing to ${remote}`);
  return { hasCommitted, remote };
}
