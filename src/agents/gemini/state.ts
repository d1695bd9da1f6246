import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeIfChanged } from '../../system/files.ts';
import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { realPathOf, worktreeKey } from '../worktree-names.ts';
import { userFolder } from './settings.ts';

/** `tmp` has each project's conversations and the ripgrep that Gemini CLI downloads, and `history` has git folders. */
const FRESH = ['tmp/', 'history/', 'projects.json', 'trusted_hooks.json', 'cli-browser-profile/'];

/** With no list of projects, Gemini CLI takes the folder in `tmp` whose `.project_root` names the worktree. */
export function stateFolders({ env, worktree }: LaunchRequest): StateFolder[] {
  const [path, project] = [userFolder(env), `tmp/klique-${worktreeKey(worktree)}/`];
  mkdirSync(join(path, project), { recursive: true, mode: 0o700 });
  const marker = `${project}.project_root`;
  writeIfChanged(join(path, marker), realPathOf(worktree));
  // An agent that could change the marker could offer its folder to another project.
  return [
    { path, kept: [project], fresh: FRESH, shown: [marker], logins: ['oauth_creds.json', 'google_accounts.json'] },
  ];
}
