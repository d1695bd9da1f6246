import { existsSync, lstatSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { filesMatching, filterIgnored, listFiles, literal } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { staysWithin } from '../../system/within.ts';

/** Where the agent CLIs keep a project's instructions and settings. */
const AGENT_SETTINGS = [
  ...['CLAUDE.md', 'CLAUDE.local.md', '.claude', '.mcp.json', ':(exclude).claude/worktrees'],
  ...['AGENTS.md', 'AGENTS.override.md', '.agents', '.codex', 'GEMINI.md', '.gemini'],
  ...['opencode.json', 'opencode.jsonc', '.opencode', '.pi'],
];

/**
 * Copies what a worktree needs and no commit holds: the files in .worktreeinclude, and the agents' settings.
 * `earlier` are those that the run's other worktrees got, whatever branch the checkout is on by now.
 */
export async function copyLocalFiles(
  checkout: Git,
  worktree: string,
  earlier: readonly string[] = [],
): Promise<string[]> {
  const [included, settings] = await Promise.all([
    includedFiles(checkout),
    listFiles(checkout, 'untracked or edited', AGENT_SETTINGS),
  ]);
  const paths = [
    ...new Set([...included, ...settings, ...earlier.filter((path) => !existsSync(join(worktree, path)))]),
  ];
  await copy(checkout.folder, worktree, paths);
  return paths;
}

/**
 * A relative core.hooksPath often points into an ignored folder, as husky's does. In a new worktree git would
 * then run no hook and say nothing. This copies whatever set-up has not made.
 */
export async function copyMissingHooks(checkout: Git, worktree: string): Promise<void> {
  const path = await checkout.config('core.hooksPath', 'path');
  if (!path || isAbsolute(path) || normalize(path).startsWith('..')) return;
  const hooks = await listFiles(checkout, 'untracked', [literal(path)]);
  const missing = hooks.filter((hook) => !existsSync(join(worktree, hook)));
  await copy(checkout.folder, worktree, missing);
}

/** The ignored files that .worktreeinclude names. */
export async function includedFiles(checkout: Git): Promise<string[]> {
  const list = join(checkout.folder, '.worktreeinclude');
  return existsSync(list) ? filterIgnored(checkout, await filesMatching(checkout, list)) : [];
}

async function copy(from: string, to: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    // git also lists files that were deleted, and nested repositories.
    const stats = lstatSync(join(from, path), { throwIfNoEntry: false });
    if (!stats || stats.isDirectory() || !staysWithin(to, dirname(path))) continue;
    // Node will not copy a link onto itself, which is what a retry finds.
    await rm(join(to, path), { force: true });
    await cp(join(from, path), join(to, path), { verbatimSymlinks: true });
  }
}
