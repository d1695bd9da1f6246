import type { Git } from '../git.ts';

/** The paths that each commit changes, in one call. A commit that changes none, or that git no longer has, is left out. */
export async function filesOfCommits(git: Git, commits: readonly string[]): Promise<Map<string, string[]>> {
  const files = new Map<string, string[]>();
  if (commits.length === 0) return files;
  const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--no-renames', '--ignore-submodules=none'];
  const fields = await git.list(args, { input: `${[...new Set(commits)].join('\n')}\n` });
  let paths: string[] = [];
  // After a commit's id, each file has two fields: its modes, which start with a colon, and its path.
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    if (field.startsWith(':')) paths.push(fields[++index] ?? '');
    else {
      paths = [];
      files.set(field, paths);
    }
  }
  return files;
}
