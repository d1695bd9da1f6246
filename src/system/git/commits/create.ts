import { writeFileSync } from 'node:fs';
import type { Runner } from '../../runner/runner.ts';
import { type Git, NO_HOOKS } from '../git.ts';

/** Makes a commit object and nothing else: no hook runs, no ref moves and nothing is signed. */
export function commitTree(git: Git, tree: string, parents: readonly string[], message: string): Promise<string> {
  const flags = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', '--no-gpg-sign', ...flags, tree], { input: message });
}

/** Commits the index as the person would. `logName` names its log, and the message is kept beside that. */
export function commitStaged(git: Git, runner: Runner, message: string, logName: string, hasHooks = true) {
  const file = runner.file('message.txt');
  writeFileSync(file, message);
  // The person's commit.cleanup could strip every line that starts with #.
  const args = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file', file];
  return git.attemptLogged([...(hasHooks ? [] : NO_HOOKS), ...args], logName);
}
