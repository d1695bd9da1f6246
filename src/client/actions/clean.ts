import type { CleanItem, Scope } from '../../protocol/clean.ts';
import { Home } from '../../store/home.ts';
import { runEnvironment } from '../../system/environment/environment.ts';
import { Connection } from '../connection/connection.ts';
import { Project } from '../project.ts';

export type { CleanItem };

export interface Cleaner {
  home: string;
  /** In the order in which they can be removed. */
  items: CleanItem[];
  /** Looks at it again first. What has come into use meanwhile comes back with a reason to stay. */
  remove(item: CleanItem): Promise<CleanItem>;
}

export async function withCleaner(
  { all, ...ages }: { all: boolean } & Pick<Scope, 'run_days' | 'saved_days'>,
  use: (cleaner: Cleaner) => Promise<void>,
): Promise<void> {
  const home = new Home();
  const scope = { ...ages, repo: all ? null : (await Project.open()).repo, cwd: process.cwd(), env: runEnvironment() };
  const engine = await Connection.open(home);
  try {
    const { items } = await engine.request('survey', scope);
    await use({ home: home.folder, items, remove: (item) => engine.request('clean', { scope, item }) });
  } finally {
    engine.close();
  }
}
