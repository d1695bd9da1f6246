import { rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readStored, stampOf, writeAtomic } from '../../../system/files.ts';
import { shortId, someOf } from '../../../text/words.ts';
import { checkoutGit } from '../../../worktree/context.ts';
import type { TaskOp } from '../../loop/op.ts';

/** An agent may work in the person's checkout by mistake. klique cannot tell that from the person's own work, so it only warns. */

const sightSchema = z.object({ at: z.string(), stamps: z.record(z.string(), z.string()) });

/** Before an implementer starts. A restart within the stage keeps the first sight. */
export function noteCheckout(op: TaskOp): void {
  if (readStored(sightPath(op), sightSchema)) return;
  const stamps = Object.fromEntries(op.task.paths.map((path) => [path, stampOf(resolve(op.repo, path))]));
  writeAtomic(sightPath(op), JSON.stringify({ at: new Date().toISOString(), stamps }));
}

/** After it has ended. The person's own commits are common, so one counts only when the worktree has no work. */
export async function warnOfStrayWork(op: TaskOp, isWorktreeUnchanged: boolean): Promise<void> {
  const sight = readStored(sightPath(op), sightSchema);
  forgetCheckout(op);
  if (!sight) return;
  const { at, stamps } = sight;
  const paths = Object.keys(stamps).filter((path) => stamps[path] !== stampOf(resolve(op.repo, path)));
  const range = ['--max-count=1', `--since=${at}`, 'HEAD', '--not', op.run.base.commit, '--'];
  const commit = isWorktreeUnchanged && (await checkoutGit(op).ask(['rev-list', ...range]));
  const signs = [paths.length > 0 && `${someOf(paths, 5)} changed`, commit && `${shortId(commit)} was committed`];
  if (!signs.some(Boolean)) return;
  const what = signs.filter(Boolean).join(' and ');
  const text = `Task ${op.task.address}: while its implementer worked, ${what} in your own checkout. If that was not you, look at ${op.repo}: klique neither undoes nor uses it.`;
  op.tell({ type: 'noted', key: op.task.key, text, isWarning: true });
}

export function forgetCheckout(op: TaskOp): void {
  rmSync(sightPath(op), { force: true });
}

function sightPath({ folder }: TaskOp): string {
  return join(dirname(folder), 'checkout.json');
}
