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
  const range = ['--no-merges', `--max-count=${RECENT_COMMITS}`, tip, '--'];
  const subjects = await git.list(['log', '-z', '--no-show-signature', '--format=%s', ...range]);
  // klique's and git's own wording says nothing of the project's.
  const written = subjects.filter((subject) => !/^(?:impl\(|Revert ")/.test(subject));
  return written.length > 0 && written.filter(isConventional).length * 2 >= written.length;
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
