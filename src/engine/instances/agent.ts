import { existsSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { adapterNamed } from '../../agents/adapters.ts';
import { KliqueError, messageOf } from '../../errors.ts';
import { launchFolder, promptPath } from '../../store/instances.ts';
import { send } from '../../supervise/send.ts';
import { readIfPresent } from '../../system/files.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import type { Git } from '../../system/git/git.ts';
import { moveBranch, switchBranch } from '../../system/git/refs/refs.ts';
import { saveWork } from '../../system/git/refs/saved.ts';
import type { Pane } from '../../system/tmux/session.ts';
import { poll } from '../../system/wait.ts';
import { printable } from '../../text/printable.ts';
import { writeSetup } from '../../worktree/setup/record.ts';
import { ensureWorktree } from '../../worktree/setup/setup.ts';
import type { InstanceContext } from './context.ts';
import { recordPrompt } from './prompts.ts';

const LISTEN_MS = 30_000;
const CONFIRM_MS = 4000;

/** Gets an instance's worktree ready and its agent going, from whatever state they are in. */
export async function start(context: InstanceContext): Promise<void> {
  const { worktree } = context;
  const { setup: commands, paused, base } = context.instance;
  try {
    await stop(context);
    const readyBranch = () => ensureBranch(context, worktree.checkout, base.commit);
    const { setup, isNew } = await ensureWorktree(worktree, { isChecked: false, commands, readyBranch });
    if (isNew) writeSetup(worktree.path, setup);
    if (paused) await returnToBranch(context);
    await launch(context);
  } catch (error) {
    if (!paused) context.update({ error: messageOf(error) });
    throw error;
  }
}

export async function stop({ agent }: InstanceContext): Promise<void> {
  await agent.stop();
  await agent.host.kill();
}

/** It never sends while a dialog is up: with some agents, a paste and Enter would approve that. */
export async function sendPrompt(
  { home, instance, agent, monitor, worktree }: InstanceContext,
  given: string,
  isFindings = false,
): Promise<string> {
  const { title, paused } = instance;
  const text = printable(given).trim();
  if (!text) throw new KliqueError('The prompt is empty.', '');
  const watch = monitor.watchOf(instance);
  const refuseAtDialog = async (pane: Pane, cure: string) => {
    const screen = await agent.host.screen(pane);
    watch.see(screen, pane.size);
    const { state } = watch.peek(screen);
    if (state.kind === 'dialog')
      throw new KliqueError(`The agent ${state.what}, and a prompt could answer that by accident.`, cure, 1);
  };
  const pane = await poll(LISTEN_MS, 200, worktree.abort, async () => {
    const pane = paused ? null : await agent.host.pane();
    if (!pane || pane.isDead) throw new KliqueError(`The agent of "${title}" is not running.`, 'Resume it first.', 1);
    await refuseAtDialog(pane, 'Attach, and answer it first.');
    return watch.isListening && pane;
  });
  if (!pane)
    throw new KliqueError(`The agent of "${title}" has not started, so nothing was sent.`, 'Attach to see why.', 1);

  const before = watch.peek().typed?.length;
  await send(watch.attempt, agent.host, pane, text, async () => {
    // A busy agent may open a dialog under the paste. Without hooks, the pasted text itself could pass for one.
    if (adapterNamed(watch.attempt.adapter).hasHooks)
      await refuseAtDialog(pane, 'Yours is pasted and not submitted. Attach, and answer it first.');
  });
  recordPrompt(home, instance, text, isFindings);
  watch.stir();
  monitor.set(instance.id, { status: 'running', detail: null });
  // The prompt is never sent again, since an agent that has queued it would get it twice.
  const isTaken = () => before === undefined || watch.peek().typed?.length !== before;
  if (await poll(CONFIRM_MS, 50, worktree.abort, isTaken)) return `Sent to "${title}".`;
  return `Sent to "${title}", which has not confirmed it. A busy agent takes it later; attach to see.`;
}

async function returnToBranch(context: InstanceContext): Promise<void> {
  const { id, title, base, branch } = context.instance;
  const { git } = context.worktree;
  await ensureBranch(context, git, 'HEAD');
  // A commit made in the paused worktree is on no branch, and the checkout would leave it behind.
  const head = await git.idOf('HEAD');
  if (!(await git.isAncestor(head, `refs/heads/${branch}`))) {
    const reason = `Instance ${title} — commits that ${branch} did not have when it was resumed`;
    await saveWork(git, { name: `${id}/resumed`, reason, tree: `${head}^{tree}`, parents: [base.commit, head] });
  }
  await switchBranch(git, branch);
}

/** Sees that no other checkout has the branch, and makes it at `start` if it is gone. */
async function ensureBranch({ instance }: InstanceContext, git: Git, start: string): Promise<void> {
  const { id, branch, worktree } = instance;
  const isOthers = (path: string) => existsSync(path) && !path.includes(`/${id}/`) && path !== worktree;
  const holder = (await listCheckouts(git)).find((one) => one.branch === branch && isOthers(one.path));
  const cure = 'Switch that checkout to another branch, then resume.';
  if (holder) throw new KliqueError(`${branch} is checked out in ${holder.path}.`, cure, 1);
  if (!(await git.tipOf(branch))) await moveBranch(git, branch, start, null, 'klique: start of the work');
}

async function launch(context: InstanceContext): Promise<void> {
  const { home, agent, monitor } = context;
  const { id, title, agent: program, autoyes, launches, session } = context.instance;
  const last = monitor.watchOf(context.instance);
  const { hasStarted, exitCode, events } = last.attempt;
  // The first prompt is given once. An agent that never got past a start-up dialog has not had it.
  const prompted = home.instance(id, 'prompted');
  if (hasStarted && last.isListening) writeFileSync(prompted, '');
  const prompt = existsSync(prompted) ? null : readIfPresent(promptPath(home, context.instance));
  // One that failed by itself before any hook fired could not resume its conversation, and would fail that way again.
  const cannotResume = exitCode && !last.wasEnded && !last.isListening && events.read().length === 0;
  const resume = cannotResume ? null : (last.peek().session ?? session);
  context.update({ launches: launches + 1, paused: false, error: null, session: resume });

  const attempt = agent.attempt(basename(launchFolder(home, context.instance)));
  const brief = prompt === null ? null : { whole: prompt, followUp: null };
  await agent.start(attempt, title, () => ({ program, brief, resume, autoyes, isAdHoc: true }));
  await poll(LISTEN_MS, 2, context.worktree.abort, () => attempt.hasStarted || attempt.exitCode !== null);
  monitor.set(id, { status: 'running', detail: null, lost: false });
}
