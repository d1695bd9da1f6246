import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { adapterNamed } from '../../agents/adapters.ts';
import { KliqueError, messageOf } from '../../errors.ts';
import { launchFolder, promptPath } from '../../store/instances.ts';
import { Attempt } from '../../supervise/attempt.ts';
import { launchAgent } from '../../supervise/launch.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import type { Git } from '../../system/git/git.ts';
import { saveWork } from '../../system/git/saved.ts';
import { restoreInjected } from '../../system/injected-files.ts';
import { endProcesses, TAG_VARIABLE } from '../../system/processes.ts';
import { printable } from '../../text/printable.ts';
import { runLoggedGit, worktreeGit } from '../../worktree/context.ts';
import { writeSetup } from '../../worktree/setup/record.ts';
import { ensureWorktree } from '../../worktree/setup/setup.ts';
import { AD_HOC } from '../loop/environments.ts';
import type { InstanceContext } from './instances.ts';
import type { Sight } from './watch.ts';

const LISTEN_MS = 30_000;
const CONFIRM_MS = 4000;

/** Gets an instance's worktree ready and its agent going, from whatever state they are in. */
export async function start(job: InstanceContext): Promise<void> {
  const { id, setup: commands, paused } = job.instance;
  try {
    await stop(job);
    const { setup, isNew } = await ensureWorktree(job, {
      isChecked: false,
      commands,
      pin: `${id}/setup`,
      readyBranch: (git) => readyBranch(job, git),
    });
    if (isNew) writeSetup(job.worktree, setup);
    if (paused) await returnToBranch(job);
    await launch(job);
  } catch (error) {
    if (!paused) job.update({ error: messageOf(error) });
    throw error;
  }
}

/** Ends the agent and all that it started, and keeps what its pane showed. */
export async function stop({ home, instance, session, worktree }: InstanceContext): Promise<void> {
  const pane = await session.pane();
  const folder = launchFolder(home, instance);
  if (pane && existsSync(folder)) writeFileSync(join(folder, 'output.txt'), `${await session.scrollback(pane)}\n`);
  await endProcesses(instance.id, pane && !pane.isDead ? pane.pid : null);
  restoreInjected(worktree);
  if (pane) await session.kill();
}

/** Never while a dialog is up: with some agents, a paste and Enter would approve it. */
export async function send(job: InstanceContext, given: string): Promise<string> {
  const { instance, session, engine } = job;
  const text = printable(given).trim();
  if (!text) throw new KliqueError('The prompt is empty.', '');
  const sight = engine.instances.monitor.sightOf(instance);
  for (
    const deadline = performance.now() + LISTEN_MS;
    performance.now() < deadline;
    await sleep(200, null, { signal: job.abort })
  ) {
    const pane = instance.paused ? null : await session.pane();
    if (!pane || pane.isDead)
      throw new KliqueError(`The agent of "${instance.title}" is not running.`, 'Resume it first.', 1);
    const adapter = adapterNamed(sight.attempt.adapter);
    const refuseAtDialog = async (cure: string) => {
      const asking = sight.dialogIn(await session.screen(pane));
      if (asking) throw new KliqueError(`The agent ${asking}, and a prompt could answer that by accident.`, cure, 1);
    };
    await refuseAtDialog('Attach, and answer it first.');
    if (!sight.isListening) continue;
    const beforeEnter = async () => {
      // A busy agent may open one under the paste. Without hooks, the pasted text itself could pass for one.
      if (adapter.hasHooks) await refuseAtDialog('Yours is pasted and not submitted. Attach, and answer it first.');
    };
    const before = sight.promptCount;
    await session.submit(pane, adapter.leadIn(text), text + (adapter.leadOut ?? ''), beforeEnter, adapter.holdsText);
    sight.stir();
    engine.instances.monitor.set(instance.id, { status: 'running', detail: null });
    if (before === null || (await takesPrompt(job, sight, before))) return `Sent to "${instance.title}".`;
    return `Sent to "${instance.title}", which has not confirmed it. A busy agent takes it later; attach to see.`;
  }
  throw new KliqueError(
    `The agent of "${instance.title}" has not started, so nothing was sent.`,
    'Attach to see why.',
    1,
  );
}

/** It is never sent again, since an agent that has queued it would get it twice. */
async function takesPrompt({ abort }: InstanceContext, sight: Sight, before: number): Promise<boolean> {
  for (const deadline = performance.now() + CONFIRM_MS; sight.promptCount === before; ) {
    if (performance.now() > deadline) return false;
    await sleep(50, null, { signal: abort });
  }
  return true;
}

async function returnToBranch(job: InstanceContext): Promise<void> {
  const { id, title, base, branch } = job.instance;
  const git = worktreeGit(job);
  await readyBranch(job, git);
  // A commit made in the paused worktree is on no branch, and the checkout would leave it behind.
  const head = await git.run(['rev-parse', 'HEAD']);
  if (!(await git.isAncestor(head, `refs/heads/${branch}`))) {
    const reason = `Instance ${title} — commits that ${branch} did not have when it was resumed`;
    await saveWork(git, { name: `${id}/resumed`, reason, tree: `${head}^{tree}`, parents: [base.commit, head] });
  }
  await runLoggedGit(job, git, ['checkout', '--quiet', branch, '--'], `Going back to ${branch}`);
}

async function readyBranch({ instance, branch, worktree }: InstanceContext, git: Git): Promise<void> {
  const isOwn = (path: string) => path.includes(`/${instance.id}/`) || path === worktree;
  const holder = (await listCheckouts(git)).find(
    (one) => one.branch === branch && existsSync(one.path) && !isOwn(one.path),
  );
  if (holder)
    throw new KliqueError(
      `${branch} is checked out in ${holder.path}.`,
      'Switch that checkout to another branch, then resume.',
      1,
    );
  if (!(await git.resolve(`refs/heads/${branch}`))) {
    const last = git.folder === worktree ? 'HEAD' : instance.base.commit;
    await git.run(['update-ref', `refs/heads/${branch}`, last, '']);
  }
}

async function launch(job: InstanceContext): Promise<void> {
  const { home, engine, session } = job;
  const last = engine.instances.monitor.sightOf(job.instance);
  const { hasStarted, exitCode } = last.attempt;
  // The first prompt is given once. An agent that never got past a start-up dialog has not had it.
  const prompted = home.instance(job.instance.id, 'prompted');
  if (hasStarted && last.isListening) writeFileSync(prompted, '');
  const hasRun = existsSync(prompted);
  // One that failed by itself before any hook fired could not resume its conversation, and would fail that way again.
  const cannotResume = exitCode && !last.wasEnded && !last.isListening && last.attempt.events.read().length === 0;
  job.update({
    launches: job.instance.launches + 1,
    paused: false,
    error: null,
    session: cannotResume ? null : (last.session ?? job.instance.session),
  });

  const { instance } = job;
  const { agent } = instance;
  const attempt = new Attempt(launchFolder(home, instance));
  attempt.prepare();
  const briefPath = !hasRun && existsSync(promptPath(home, instance)) ? attempt.path('brief.md') : null;
  if (briefPath) copyFileSync(promptPath(home, instance), briefPath);
  await launchAgent({
    attempt,
    agent,
    host: session,
    title: instance.title,
    request: {
      readOnly: false,
      isAdHoc: true,
      autoyes: instance.autoyes,
      checkout: instance.repo,
      worktree: job.worktree,
      env: job.env,
      headless: false,
      readable: [],
      briefPath,
      followUpPath: null,
      bin: home.bin,
      resume: instance.session,
    },
    variables: { ...(briefPath && { KLIQUE_BRIEF: briefPath }), [TAG_VARIABLE]: instance.id },
    beforeSpawn: () => engine.environments.set(AD_HOC, job.env),
  });
  for (
    const deadline = performance.now() + LISTEN_MS;
    !attempt.hasStarted && attempt.exitCode === null && performance.now() < deadline;
  )
    await sleep(2);
  engine.instances.monitor.set(instance.id, { status: 'running', detail: null, lost: false });
}
