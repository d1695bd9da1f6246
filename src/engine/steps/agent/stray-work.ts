import { rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readStored, stampOf, writeAtomic } from '../../../system/files.ts';
import { commitSince } from '../../../system/git/commits/log.ts';
import { shortId, someOf } from '../../../text/words.ts';
import type { TaskWorktree } from '../../loop/op.ts';

/** An agent may work in the person's checkout by mistake. klique cannot tell that from the person's own work, so it only warns. */

const stampsSchema = z.object({ at: z.string(), stamps: z.record(z.string(), z.string()) });

/** Notes the task's files in the checkout before an implementer starts. A restart keeps the first note. */
export function noteCheckout(op: TaskWorktree): void {
  if (readStored(stampsPath(op), stampsSchema)) return;
  const stamps = Object.fromEntries(op.task.paths.map((path) => [path, stampOf(resolve(op.run.repo, path))]));
  writeAtomic(stampsPath(op), JSON.stringify({ at: new Date().toISOString(), stamps }));
}

/** Compares once the implementer has ended. The person often commits, so that counts only if the worktree has no work. */
export async function warnOfStrayWork(op: TaskWorktree, isWorktreeUnchanged: boolean): Promise<void> {
  const before = readStored(stampsPath(op), stampsSchema);
  forgetCheckout(op);
  if (!before) return;
  const { at, stamps } = before;
  const paths = Object.keys(stamps).filter((path) => stamps[path] !== stampOf(resolve(op.run.repo, path)));
  const range = { tip: 'HEAD', not: [op.run.base.commit] };
  const commit = isWorktreeUnchanged && (await commitSince(op.worktree.checkout, range, at));
  const signs = [paths.length > 0 && `${someOf(paths, 5)} changed`, commit && `${shortId(commit)} was committed`];
  if (!signs.some(Boolean)) return;
  const what = signs.filter(Boolean).join(' and ');
  const text = `Task ${op.task.address}: while its implementer worked, ${what} in your own checkout. If that was not you, look at ${op.run.repo}: klique neither undoes nor uses it.`;
  op.warn(text);
}

export function forgetCheckout(op: TaskWorktree): void {
  rmSync(stampsPath(op), { force: true });
}

function stampsPath({ worktree }: TaskWorktree): string {
  return join(dirname(worktree.folder), 'checkout.json');
}
