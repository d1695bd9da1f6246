import { join } from 'node:path';
import { type Environment, homeOf } from '../../system/environment/environment.ts';
import { expandHome } from '../../system/paths.ts';
import type { StateFolder } from '../../system/sandbox/sandbox.ts';
import type { LaunchRequest } from '../adapter.ts';
import { realPathOf } from '../worktree-names.ts';

export function agentFolder(env: Environment): string {
  return expandHome(env.PI_CODING_AGENT_DIR || '~/.pi/agent', homeOf(env));
}

/** Where pi keeps a worktree's conversations by default. In the sandbox it has no other place for them. */
export function sessionFolder({ env, worktree }: LaunchRequest): string {
  return join(agentFolder(env), sessionsOf(worktree));
}

export function stateFolders({ env, worktree }: LaunchRequest): StateFolder[] {
  const [kept, fresh] = [[sessionsOf(worktree)], ['sessions/', 'pi-debug.log']];
  return [{ path: agentFolder(env), kept, fresh, logins: ['auth.json', 'mcp-auth.json'] }];
}

function sessionsOf(worktree: string): string {
  return `sessions/--${realPathOf(worktree)
    .slice(1)
    .replace(/[/\\:]/g, '-')}--/`;
}
