import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { pullRequestConsent, requireConsent } from '../../project/consent.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { shortId } from '../../text/words.ts';
import { worktreeGit } from '../../worktree/context.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { repairWorktree } from '../../worktree/repair.ts';
import { save, stagedOnly } from '../clean/unsaved-work.ts';
import type { Engine } from '../engine.ts';
import { send, start, stop } from './agent.ts';
import type { InstanceContext } from './instances.ts';
import { kill } from './kill.ts';
import { commitWork, openPullRequest, push } from './publish.ts';

const BUSY = {
  send: 'sending',
  pause: 'pausing',
  resume: 'resuming',
  push: 'pushing',
  pr: 'opening a PR',
  kill: 'killing',
};

export async function steerInstance(
  engine: Engine,
  { id, action, agreed, env }: Params<'steerInstance'>,
): Promise<Reply<'steerInstance'>> {
  if (action.kind === 'kill') engine.instances.interrupt(id);
  const message = await engine.instances.enqueue(id, BUSY[action.kind], env, (job) => {
    switch (action.kind) {
      case 'send':
        return send(job, action.text);
      case 'pause':
        return committing(job, 'pause', () => pause(job, action.message?.trim() || `${job.instance.title} (paused)`));
      case 'resume':
        return resume(job);
      case 'push':
        return committing(job, 'push', () => push(job, action.message?.trim() || job.instance.title));
      case 'pr': {
        // The config is read once, so that a hook of the commit cannot change the command after this check.
        const { config } = loadConfig(job.home.folder, job.repo);
        requireConsent(pullRequestConsent(config), agreed);
        return committing(job, 'pr', () => openPullRequest(job, action.message?.trim() || job.instance.title, config));
      }
      case 'kill':
        return kill(job);
    }
  });
  return { message };
}

export async function reviveInstances({ instances }: Engine, { repo, env }: Params<'revive'>): Promise<void> {
  const { monitor } = instances;
  await monitor.look();
  const isLost = (id: string) => monitor.activityOf(id).lost;
  // They start one after another, so that fifty agents do not start at once. A failure stays on its instance.
  for (const { id } of instances.all.filter((one) => one.repo === repo && !one.paused && isLost(one.id))) {
    await instances
      .enqueue(id, 'starting', env, async (job) => isLost(id) && !job.instance.paused && start(job))
      .catch(() => null);
  }
}

/** No question follows an instance's refused commit, so the error says how to give another message. */
async function committing(job: InstanceContext, action: string, act: () => Promise<string>): Promise<string> {
  try {
    return await keepingStaged(job, act);
  } catch (error) {
    if (!(error instanceof KliqueError && error.message.startsWith('git commit failed'))) throw error;
    const command = `klique instance ${action} ${shellQuote(job.instance.title)} -m "MESSAGE"`;
    throw new KliqueError(error.message, `If a hook refused the message, give another: ${command}`, 1);
  }
}

/** A commit of the files overwrites any other version of them that is staged, so that version is saved first. */
async function keepingStaged(job: InstanceContext, act: () => Promise<string>): Promise<string> {
  const { id, title, paused } = job.instance;
  if (paused) return act();
  await repairWorktree(job, { pin: `${id}/setup` });
  const git = worktreeGit(job);
  const tree = await currentTree(git, 'HEAD');
  const staged = tree && (await stagedOnly(git, [tree]));
  if (!staged) return act();
  const unsaved = { head: await git.resolve('HEAD'), tree: staged, staged: null };
  const commit = await save(git, unsaved, `${id}/staged`, `Instance ${title} — what was staged`);
  return `What was staged differed from the files, and is saved: klique recover ${shortId(commit)}. ${await act()}`;
}

/** The worktree stays, with its installed dependencies. Only its HEAD leaves the branch. */
async function pause(job: InstanceContext, message: string): Promise<string> {
  const { title, paused } = job.instance;
  if (paused) throw new KliqueError(`"${title}" is paused already.`, '', 1);
  // A hook that refuses then leaves the agent running. The second commit is for what it wrote meanwhile.
  await commitWork(job, message);
  await stop(job);
  await commitWork(job, message);
  job.update({ paused: true, error: null });
  if (existsSync(job.worktree)) await worktreeGit(job).run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
  return `Paused "${title}". To work on it yourself: git switch ${job.branch}`;
}

async function resume(job: InstanceContext): Promise<string> {
  const { title, paused } = job.instance;
  const pane = await job.session.pane();
  if (!paused && pane && !pane.isDead) throw new KliqueError(`"${title}" is running already.`, '', 1);
  await start(job);
  return `Resumed "${title}".`;
}
