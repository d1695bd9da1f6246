import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { restoreInjected } from '../../../system/injected-files.ts';
import { endProcesses } from '../../../system/processes.ts';
import type { Pane } from '../../../system/tmux/session.ts';
import { endWatch, type Op, taskTag } from '../../loop/op.ts';
import { countSpent } from './spent.ts';

/** Ends every process of the task's agent and checks, and keeps what its pane showed. The session stays. */
export async function stopAgent(op: Op, seen?: Pane | null): Promise<void> {
  if (op.lease.stopped !== taskTag(op)) await endAgent(op, seen);
  await endWatch(op);
}

async function endAgent(op: Op, seen?: Pane | null): Promise<void> {
  // Every attempt has a folder in this one.
  const pane = seen ?? (existsSync(dirname(op.folder)) ? await op.session.pane() : null);
  const folder = pane && join(dirname(op.folder), pane.attempt);
  // Before the agent ends, since a full-screen program takes its screen with it.
  if (pane && folder && existsSync(folder) && !existsSync(join(folder, 'output.txt'))) {
    writeFileSync(join(folder, 'output.txt'), `${await op.session.scrollback(pane)}\n`);
  }
  await endProcesses(taskTag(op), pane && !pane.isDead ? pane.pid : null, op.worktree);
  restoreInjected(op.worktree);
  countSpent(op);
  op.lease.stopped = taskTag(op);
}
