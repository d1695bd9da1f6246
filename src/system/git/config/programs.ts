import type { Git } from '../git.ts';

const KEYS = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.command|core\.fsmonitor)$`;
/** These load nothing from a worktree, or are no command. */
const HARMLESS = /^\S+ (?:(?:"?\S*\/|")?git-(?:lfs|crypt)"? [^;&|`$]*|true|false|cat)$/;

/** The commands that git's config has git run on a worktree's files, each as its key and its value. */
export async function programsInConfig(git: Git): Promise<string[]> {
  const lines = (await git.ask(['config', '--get-regexp', KEYS]))?.split('\n') ?? [];
  return lines.filter((line) => !HARMLESS.test(line));
}
