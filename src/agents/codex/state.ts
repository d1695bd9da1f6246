import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { conversationsFolder } from '../worktree-names.ts';
import { codexHome } from './config.ts';

/** Codex builds its databases anew from the rollouts. The rest are scripts, links that it runs, locks and other conversations. */
const FRESH = [
  /\.sqlite(-wal|-shm|-journal)?$/,
  /^app-server/,
  ...['tmp/', '.tmp/', 'shell_snapshots/', 'thread-writer-locks/', 'tui-thread-reference-capabilities/', 'log/'],
  ...['archived_sessions/', 'memories/', 'history.jsonl', 'session_index.jsonl'],
  ...['installation_id', 'models_cache.json'],
];

/** Codex files every project's rollouts by date alone, so in the sandbox a worktree has a folder of its own for them. */
export function stateFolders({ env, worktree }: LaunchRequest): StateFolder[] {
  const sessions = conversationsFolder(worktree);
  const logins = ['auth.json', '.credentials.json'];
  return [{ path: codexHome(env), kept: [sessions], links: { sessions }, logins, fresh: FRESH }];
}
