import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Git } from '../../git/git.ts';
import { copyLocalFiles, copyMissingHooks } from '../../git/local-files.ts';
import { gitFolderOf } from '../../git/private-index.ts';
import { pinTree } from '../../git/saved.ts';
import { readSetup, type SetupMark } from '../../git/setup-mark.ts';
import { emptyFolders, takeSnapshot } from '../../git/snapshot.ts';
import { dirtySubmodules, fillSubmodules } from '../../git/submodules.ts';
import { runCommand, runLocked } from '../../shell/job.ts';
import { baseOf, deliveryOf } from '../../workflow/queries.ts';
import { requireFree } from '../branches.ts';
import { jobOptions, type Op, requireSuccess, worktreeGit } from './op.ts';

/** Makes the task's worktree and sets it up, unless that is done. The caller writes the mark of a new one. */
export async function ensureWorktree(op: Op): Promise<{ setup: SetupMark; isNew: boolean }> {
  const { worktree } = op.task.work;
  const checkout = new Git(op.run.repo, op.env);
  const known = existsSync(worktree) && readSetup(worktree);
  if (known) return { setup: known, isNew: false };
  // git writes the index last, so it was killed while filling this one. No agent has been in it.
  if (existsSync(worktree) && !existsSync(join(gitFolderOf(worktree), 'index'))) {
    await checkout.run(['worktree', 'remove', '--force', '--force', worktree]);
  }
  if (!existsSync(worktree)) await addWorktree(op, checkout);

  const git = worktreeGit(op);
  await fillSubmodules(checkout, git, (where, args) => runSlowGit(op, where, args, 'Fetching a submodule'));
  await copyLocalFiles(checkout, worktree);
  const commands = op.run.settings.setup.filter((command) => op.run.approved.includes(command));
  for (const [index, command] of commands.entries()) {
    op.note(`Setting up the worktree: ${command}`);
    const options = jobOptions(op, worktree, `setup-${index + 1}.log`);
    const result = await runCommand(command, { ...options, env: { ...op.env, KLIQUE_CHECKOUT: op.run.repo } });
    requireSuccess(`The set-up command "${command}"`, result, options);
  }
  await copyMissingHooks(checkout, worktree);

  const { whole, nested } = await takeSnapshot(git);
  const before = await git.run(['rev-parse', 'HEAD^{tree}']);
  if (whole !== before) await pinTree(git, `${op.run.id}/setup-${basename(worktree)}`, whole);
  const setup = { before, after: whole, nested, dirty: await dirtySubmodules(git), empty: await emptyFolders(git) };
  return { setup, isNew: true };
}

async function addWorktree(op: Op, checkout: Git): Promise<void> {
  const { run, task, branch, home } = op;
  for (const path of await requireFree(checkout, home, branch)) {
    // An earlier run's worktree keeps its files and lets go of the branch. One that was deleted is forgotten.
    if (existsSync(path)) await checkout.at(path).run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
    else await checkout.attempt(['worktree', 'remove', '--force', path]);
  }

  const delivery = deliveryOf(run, task);
  const base = baseOf(run, delivery);
  const parentTip = base.name === run.base.name ? null : await checkout.resolve(`refs/heads/${base.name}`);
  const start = delivery.tip ?? parentTip ?? base.commit;
  const tip = await checkout.resolve(`refs/heads/${branch}`);
  // A branch that is left from work long merged moves up to the base.
  if (!tip || (delivery.tip === null && (await checkout.isAncestor(tip, start)))) {
    await checkout.run(['update-ref', '-m', 'klique: start of the work', `refs/heads/${branch}`, start, tip ?? '']);
  }
  mkdirSync(dirname(task.work.worktree), { recursive: true, mode: 0o700 });
  await runSlowGit(op, checkout, ['worktree', 'add', '--force', task.work.worktree, branch], 'Making the worktree');
}

async function runSlowGit(op: Op, git: Git, args: string[], what: string): Promise<void> {
  const options = { ...jobOptions(op, git.folder, 'git.log'), env: { ...op.env, GIT_TERMINAL_PROMPT: '0' } };
  requireSuccess(what, await runLocked(['git', ...args], op.lock, options), options);
}
