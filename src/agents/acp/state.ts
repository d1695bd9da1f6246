import { join } from 'node:path';
import { homeOf } from '../../system/environment/environment.ts';
import { placesOf } from '../../system/sandbox/path-rules.ts';
import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { conversationsFolder } from '../worktree-names.ts';

// What the known agents may do with their own folders in the sandbox.

export function copilotState({ env, worktree }: LaunchRequest): StateFolder[] {
  const home = homeOf(env);
  const fresh = ['logs/', 'command-history-state/', /^session-store\.db/];
  // It unpacks its own code there.
  const [cache = ''] = placesOf('.cache/copilot', home, env);
  return [
    { path: env.COPILOT_HOME || join(home, '.copilot'), fresh, ...conversationsIn('session-state', worktree) },
    { path: cache, kept: [], fresh: [] },
  ];
}

export function qwenState({ env, worktree }: LaunchRequest): StateFolder[] {
  const path = env.QWEN_HOME || join(homeOf(env), '.qwen');
  const fresh = [
    'tmp/',
    'debug/',
    'todos/',
    'sessions/',
    'file-history/',
    'extension-store/',
    'usage/',
    'usage_record.jsonl',
  ];
  return [{ path, fresh, logins: ['oauth_creds.json'], ...conversationsIn('projects', worktree) }];
}

export function kimiState({ env, worktree }: LaunchRequest): StateFolder[] {
  const path = env.KIMI_CODE_HOME || join(homeOf(env), '.kimi-code');
  const fresh = [
    'logs/',
    'cache/',
    'file-history/',
    'user-history/',
    'telemetry/',
    'session_index.jsonl',
    'workspaces.json',
  ];
  const { kept, links } = conversationsIn('sessions', worktree);
  // It renews a token by renaming a new file into that folder, under a lock in the other.
  return [{ path, fresh, links, kept: [...kept, 'credentials/', 'oauth/'] }];
}

/** The agent finds the worktree's own conversations under this name. */
function conversationsIn(name: string, worktree: string) {
  const own = conversationsFolder(worktree);
  return { kept: [own], links: { [name]: own } };
}
