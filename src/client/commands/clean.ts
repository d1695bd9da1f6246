import type { CleanItem, Scope } from '../../protocol/clean.ts';
import { askEngine } from '../connection/connection.ts';
import { type Context, requireEnv } from '../context.ts';

export type CleanScope = Omit<Scope, 'cwd' | 'env'>;

/** Lists what takes up disk space, in the order in which it can be removed. */
export async function survey(context: Context, scope: CleanScope) {
  return { home: context.home.folder, ...(await askEngine(context, 'survey', wholeScope(context, scope))) };
}

/** The engine looks at the item again first. One that has come into use meanwhile comes back with a reason to stay. */
export function remove(context: Context, scope: CleanScope, item: CleanItem): Promise<CleanItem> {
  return askEngine(context, 'clean', { scope: wholeScope(context, scope), item });
}

function wholeScope(context: Context, scope: CleanScope): Scope {
  return { ...scope, cwd: context.folder, env: requireEnv(context) };
}
