import { rememberEnvFiles } from '../../secrets/mask.ts';
import { looksReal } from '../../secrets/placeholders.ts';
import { changesBetween } from '../../system/git/diff/diff.ts';
import type { Report } from '../../workflow/state.ts';
import { currentTree } from '../../worktree/current-tree.ts';
import { baseOfTask, type TaskWorktree } from '../loop/op.ts';
import { secretsIn } from './in-trees.ts';
import { localSecrets } from './local-secrets.ts';

/** A report comes before the inspection. If it may quote a password, the work is scanned now, so that the mask knows it. */
export async function rememberQuoted(op: TaskWorktree, { summary, issues, notes, unverified }: Report): Promise<void> {
  const { git, path } = op.worktree;
  const words = [summary, ...issues, ...notes, ...unverified].flatMap((text) => text.split(/[\s`'"]/));
  rememberEnvFiles(path);
  // A checkout or a worktree that cannot be read is the next step's to tell of.
  await localSecrets(op.worktree).catch(() => []);
  if (!words.some(looksReal)) return;
  const base = baseOfTask(op);
  const tree = await currentTree(git, base).catch(() => null);
  if (tree) await secretsIn(git, await changesBetween(git, base, tree), 'after');
}
