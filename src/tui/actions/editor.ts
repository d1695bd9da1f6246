import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { nameWithin } from '../../client/views/index.ts';
import { KliqueError } from '../../errors.ts';
import type { App } from '../app.ts';
import { NO_PLAN, type Offer } from '../offer.ts';

/** The shell's exit codes for a command that it could not start. */
const NOT_STARTED: Record<number, string> = { 126: 'cannot be run', 127: 'was not found' };

export function editPlan(app: App): Offer {
  const { plan } = app.list;
  if (!plan) return NO_PLAN;
  const missing = `${plan.name} is gone, and its run goes on from a copy. Put the file back to edit it.`;
  return { act: () => (existsSync(plan.file) ? edit(app, plan.file, app.view.repo) : app.say(missing)) };
}

export function editWorktree(app: App): Offer {
  const { instance, task, plan, delivery } = app.list;
  const folder = instance?.worktree ?? (task && plan?.worktrees[task.key]) ?? delivery?.worktree;
  if (!instance && plan?.far) return { why: `Its worktrees are on ${plan.far.host}.` };
  if (!folder) return { why: 'Select an instance, or a task or a section that has been started.' };
  const missing = `It has no worktree now.${instance ? ' Press r to resume it.' : ''}`;
  const open = () => (existsSync(folder) ? edit(app, folder, folder) : app.say(missing));
  const isFrozen = task && (task.checking || (task.agent?.working && task.phase !== 'implementing'));
  const warning = 'It is being checked or reviewed, and klique undoes what changes in its worktree meanwhile.';
  return { act: isFrozen ? () => app.confirm(`Open ${nameWithin(task)}'s worktree`, warning, 'open it', open) : open };
}

/** As in git, the variable is a line for the shell, and the path is an argument that the shell never reads. */
async function edit(app: App, path: string, cwd: string): Promise<void> {
  const variable = ['VISUAL', 'EDITOR'].find((name) => process.env[name]?.trim());
  if (!variable)
    throw new KliqueError('No editor is set. Start klique with VISUAL or EDITOR set, as in EDITOR=vim.', '');
  const line = process.env[variable]?.trim();
  await app.handOverTerminal(async () => {
    const editor = spawn('/bin/sh', ['-c', `${line} "$@"`, variable, path], { cwd, stdio: 'inherit' });
    // Left behind, it would fight the person's shell for the terminal.
    const end = () => editor.kill();
    process.once('exit', end);
    await once(editor, 'exit').finally(() => process.off('exit', end));
    const { exitCode: code, signalCode: signal } = editor;
    if (code === 0) return;
    const how = code === null ? `was ended by ${signal}` : (NOT_STARTED[code] ?? `exited with ${code}`);
    throw new KliqueError(`The editor "${line}" ${how}. ${variable} names it.`, '');
  });
}
