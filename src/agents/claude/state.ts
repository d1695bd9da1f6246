import { join } from 'node:path';
import { homeOf } from '../../system/environment/environment.ts';
import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { realPathOf } from '../worktree-names.ts';

const MAX_NAME = 200;
/** Scripts that a session sources, the keys to other sessions and to editors, and what other projects have left. */
const FRESH = [
  ...['shell-snapshots/', 'session-env/', 'rm-guard/', 'sessions/', 'ide/', 'daemon/', 'jobs/', 'teams/'],
  ...['projects/', 'history.jsonl', 'file-history/', 'paste-cache/', 'image-cache/', 'plans/', 'tasks/', 'todos/'],
  ...['backups/', 'debug/', 'telemetry/', 'statsig/'],
];

/** Claude Code writes its login in place when it cannot rename a file over it, and refuses one that is a link. */
export function stateFolders({ env, worktree, checkout }: LaunchRequest): StateFolder[] {
  const home = homeOf(env);
  const ownName = env.CLAUDE_CONFIG_DIR && env.CLAUDE_CODE_PROJECT_DIR_NAME;
  const project = (folder: string) => `projects/${ownName || projectName(realPathOf(folder))}/`;
  return [
    {
      path: env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
      kept: ['.credentials.json', project(worktree)],
      fresh: FRESH,
      // A worktree has the memory of its checkout.
      shown: [`${project(checkout)}memory`, ...(env.CLAUDE_CONFIG_DIR ? [] : [join(realPathOf(home), '.claude.json')])],
    },
  ];
}

/** Claude Code's name for the folder of a path's conversations. A long one is cut, and ends in a 32-bit hash. */
function projectName(path: string): string {
  const name = path.replace(/[^a-zA-Z0-9]/g, '-');
  if (name.length <= MAX_NAME) return name;
  const hash = path.split('').reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_NAME)}-${Math.abs(hash).toString(36)}`;
}
