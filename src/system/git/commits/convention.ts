import { join } from 'node:path';
import { isConventional } from '../../../text/commit-template.ts';
import { readIfPresent } from '../../files.ts';
import { entriesOf } from '../../folders.ts';
import type { Git } from '../git.ts';

const RECENT_COMMITS = 30;
const LINTER_CONFIG = /^(?:\.commitlintrc(?:\.\w+)?|commitlint\.config\.\w+)$/;

/** Whether the repository has a commitlint config, or at least half of the log up to `tip` is Conventional Commits. */
export async function usesConventionalCommits(git: Git, tip: string): Promise<boolean> {
  if (hasLinterConfig(git.folder)) return true;
  const written = await recentSubjects(git, tip);
  return written.length > 0 && written.filter(isConventional).length * 2 >= written.length;
}

/** Whether most of the recent subjects begin with a small letter. */
export async function usesLowerCase(git: Git, tip: string): Promise<boolean> {
  const written = await recentSubjects(git, tip);
  return written.filter((subject) => /^\p{Ll}/u.test(subject)).length * 2 > written.length;
}

async function recentSubjects(git: Git, tip: string): Promise<string[]> {
  const range = ['--no-merges', `--max-count=${RECENT_COMMITS}`, tip, '--'];
  const subjects = await git.about([tip], ['log', '-z', '--no-show-signature', '--format=%s', ...range]);
  // klique's and git's own wording says nothing of the project's.
  return subjects.split('\0').filter((subject) => subject && !/^(?:impl\(|Revert ")/.test(subject));
}

function hasLinterConfig(folder: string): boolean {
  return entriesOf(folder).some(
    (entry) =>
      LINTER_CONFIG.test(entry.name) ||
      (entry.name === 'package.json' &&
        entry.isFile() &&
        /"commitlint"\s*:\s*\{/.test(readIfPresent(join(folder, entry.name)) ?? '')),
  );
}
