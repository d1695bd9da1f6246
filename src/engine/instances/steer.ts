import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { pullRequestConsent, requireConsent } from '../../project/consent.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { detachHead } from '../../system/git/refs/refs.ts';
import { CommandFailed } from '../../system/runner/failure.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { repairWorktree } from '../../worktree/repair.ts';
import { saveUnsaved, stagedOnly } from '../../worktree/save.ts';
import { sendPrompt, start, stop } from './agent.ts';
import type { InstanceContext } from './context.ts';
import type { Instances } from './instances.ts';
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
  instances: Instances,
  { id, action, agreed, env }: Params<'steerInstance'>,
): Promise<Reply<'steerInstance'>> {
  if (action.kind === 'kill') instances.interrupt(id);
  const message = await instances.enqueue(id, BUSY[action.kind], env, (context) => {
    const { title, repo } = context.instance;
    const given = 'message' in action && action.message?.trim();
    switch (action.kind) {
      case 'send':
        return sendPrompt(context, action.text, action.is_findings);
      case 'pause':
        return committing(context, 'pause', () => pause(context, given || `${title} (paused)`));
      case 'resume':
        return resume(context);
      case 'push':
        return committing(context, 'push', () => push(context, given || title));
      case 'pr': {
        // The config is read once, so that a hook of the commit cannot change the command after this check.
        const { config } = loadConfig(context.home.folder, repo);
        requireConsent(pullRequestConsent(config), agreed);
        return committing(context, 'pr', () => openPullRequest(context, given || title, config));
      }
      case 'kill':
        return kill(context);
    }
  });
  return { message };
}

export async function reviveInstances(instances: Instances, { repo, env }: Params<'revive'>): Promise<void> {
  const { monitor } = instances;
  await monitor.look();
  const isLost = (id: string) => monitor.activityOf(id).lost;
  // They start one after another, so that fifty agents do not start at once. A failure stays on its instance.
  for (const { id } of instances.all.filter((one) => one.repo === repo && !one.paused && isLost(one.id))) {
    await instances
      .enqueue(id, 'starting', env, async (context) => isLost(id) && !context.instance.paused && start(context))
      .catch(() => null);
  }
}

/** No question follows an instance's refused commit, so the error says how to give another message. */
async function committing(context: InstanceContext, action: string, act: () => Promise<string>): Promise<string> {
  try {
    return await keepingStaged(context, act);
  } catch (error) {
    if (!(error instanceof CommandFailed && error.what === 'git commit')) throw error;
    const command = `klique instance ${action} ${shellQuote(context.instance.title)} -m "MESSAGE"`;
    throw new KliqueError(error.message, `If a hook refused the message, give another: ${command}`, 1);
  }
}

/** A commit of the files overwrites any other version of them that is staged, so that version is saved first. */
async function keepingStaged(context: InstanceContext, act: () => Promise<string>): Promise<string> {
  const { id, title, paused } = context.instance;
  if (paused) return act();
  await repairWorktree(context.worktree);
  const git = context.worktree.git;
  const tree = await currentTree(git, 'HEAD');
  const staged = tree && (await stagedOnly(git, [tree]));
  if (!staged) return act();
  const unsaved = { head: await git.resolve('HEAD'), tree: staged, staged: null };
  const saved = await saveUnsaved(git, unsaved, `${id}/staged`, `Instance ${title} — what was staged`);
  return `What was staged differed from the files, and is saved: klique recover ${saved}. ${await act()}`;
}

/** The worktree stays, with its installed dependencies. Only its HEAD leaves the branch. */
async function pause(context: InstanceContext, message: string): Promise<string> {
  const { title, paused } = context.instance;
  if (paused) throw new KliqueError(`"${title}" is paused already.`, '', 1);
  // A hook that refuses then leaves the agent running. The second commit is for what it wrote meanwhile.
  await commitWork(context, message);
  await stop(context);
  await commitWork(context, message);
  context.update({ paused: true, error: null });
  if (existsSync(context.worktree.path)) await detachHead(context.worktree.git);
  return `Paused "${title}". To work on it yourself: git switch ${context.instance.branch}`;
}

async function resume(context: InstanceContext): Promise<string> {
  const { title, paused } = context.instance;
  const pane = await context.agent.host.pane();
  if (!paused && pane && !pane.isDead) throw new KliqueError(`"${title}" is running already.`, '', 1);
  await start(context);
  return `Resumed "${title}".`;
}
