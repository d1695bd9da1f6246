import { lstatSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError, orElse } from '../../errors.ts';
import { checkoutsBeside } from '../../system/environment/checkouts.ts';
import { listFiles } from '../../system/git/files.ts';
import { isWithin } from '../../system/paths.ts';
import { accessAround } from '../../system/sandbox/nesting.ts';
import { rulesFor } from '../../system/sandbox/rules.ts';
import { oneLine } from '../../text/printable.ts';
import type { Worktree } from '../worktree.ts';

/**
 * Set-up can see the checkout, but in the sandbox its links there lead nowhere for agents and checks. Those would fail
 * for no cause that they can see, or skip their tests. The links are removed, so that a retry finds their places empty.
 */
export async function requireNoHiddenLinks(
  { path: cwd, repo, env, git, runner, sandbox }: Worktree,
  brought: readonly string[],
): Promise<void> {
  if (!sandbox) return;
  const checkouts = checkoutsBeside(repo);
  const links = (await listFiles(git, 'untracked folders')).flatMap((listed) => {
    const name = listed.replace(/\/$/, '');
    const target = orElse(() => realpathSync.native(join(cwd, name)), null);
    if (!target || brought.includes(name) || !lstatSync(join(cwd, name)).isSymbolicLink()) return [];
    return checkouts.some((one) => isWithin(target, one)) ? { name, target } : [];
  });
  if (links.length === 0) return;
  const rules = rulesFor(sandbox, repo, env, { argv: [], cwd, env: runner.environmentIn(cwd) }, {});
  const accessOf = (target: string) => rules.find(({ path }) => path === target)?.access ?? accessAround(rules, target);
  const hidden = links.filter(({ target }) => accessOf(target) === 'hide');
  if (hidden.length === 0) return;
  for (const { name } of hidden) rmSync(join(cwd, name));
  throw new KliqueError(
    hidden
      .map(({ name, target }) => oneLine(`Set-up linked ${name} to ${target}, which the sandbox hides.`))
      .join('\n'),
    'Have "setup" copy or install that instead, or list it in sandbox.readable in your own config. Then retry.',
    1,
  );
}
