import { type Git, NO_HOOKS } from '../git.ts';

/** Makes a commit object and nothing else: no hook runs, no ref moves and nothing is signed. */
export function commitTree(git: Git, tree: string, parents: readonly string[], message: string): Promise<string> {
  const flags = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', '--no-gpg-sign', ...flags, tree], { input: message });
}

/** Commits the index as the person would, with the message in this file. */
export function commitStaged(git: Git, file: string, { hooks, logName }: { hooks: boolean; logName: string }) {
  // The person's commit.cleanup could strip every line that starts with #.
  const args = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file', file];
  return git.attemptLogged([...(hooks ? [] : NO_HOOKS), ...args], logName);
}
