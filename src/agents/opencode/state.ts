import { join } from 'node:path';
import { type Environment, homeOf } from '../../system/environment/environment.ts';
import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { conversationsFolder } from '../worktree-names.ts';

const BASES = { DATA: '.local/share', STATE: '.local/state', CONFIG: '.config', CACHE: '.cache' };
/** `snapshot`, `repos` and `worktree` hold git folders, whose config can name a command. */
const FRESH = [/\.db(-wal|-shm)?$/, 'log/', 'snapshot/', 'repos/', 'worktree/', 'storage/', 'tool-output/', 'plans/'];

/** The person's database has every project's conversations, permissions and start commands, so a worktree gets its own. */
export function ownDatabase({ env, worktree }: LaunchRequest): string {
  return join(folderOf('DATA', env), conversationsFolder(worktree), 'opencode.db');
}

export function stateFolders({ env, worktree }: LaunchRequest): StateFolder[] {
  const cache = folderOf('CACHE', env);
  // opencode installs packages and programs in these as it needs them.
  const others = [
    folderOf('CONFIG', env),
    cache,
    join(cache, 'packages'),
    join(cache, 'bin'),
    folderOf('DATA', env, 'opentui'),
  ];
  return [
    {
      path: folderOf('DATA', env),
      kept: [conversationsFolder(worktree)],
      fresh: FRESH,
      logins: ['auth.json', 'mcp-auth.json'],
    },
    { path: folderOf('STATE', env), kept: [], fresh: ['locks/', /\.jsonl$/] },
    ...others.map((path) => ({ path, kept: [], fresh: [] })),
  ];
}

function folderOf(kind: keyof typeof BASES, env: Environment, name = 'opencode'): string {
  return join(env[`XDG_${kind}_HOME`] || join(homeOf(env), BASES[kind]), name);
}
