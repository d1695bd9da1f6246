import { KliqueError } from '../../errors.ts';
import { readActivities } from '../../store/instances.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { allPanes, instanceSessionName } from '../../system/tmux/session.ts';
import { oneLine } from '../../text/printable.ts';
import { someOf } from '../../text/words.ts';
import type { Project } from '../project.ts';
import { type InstanceView, instanceView } from './views.ts';

/** This repository's instances, as the engine last saw them. */
export function instanceViews({ home, repo, stored }: Project): InstanceView[] {
  const own = stored.instances.filter((instance) => instance.repo === repo);
  const activities = own.length > 0 ? readActivities(home) : null;
  return own.map((instance) => instanceView(instance, activities?.get(instance.id)));
}

export function findInstance(project: Project, name: string): InstanceView | null {
  const views = instanceViews(project);
  const titled = views.find(({ title }) => title === oneLine(name));
  return titled ?? views.find(({ id, branch }) => name === id || name === branch) ?? null;
}

export function requireInstance(project: Project, name: string): InstanceView {
  const found = findInstance(project, name);
  if (found) return found;
  const titles = instanceViews(project).map(({ title }) => `"${title}"`);
  throw new KliqueError(
    `There is no instance "${name}".`,
    titles.length > 0 ? `There are: ${someOf(titles, 10)}.` : 'Make one with klique new.',
  );
}

/** When no engine runs, an instance whose pane has gone since must not be shown as alive. */
export async function unwatchedViews(project: Project): Promise<InstanceView[]> {
  const views = instanceViews(project);
  const panes = views.length > 0 ? await allPanes(new TmuxServer(project.home.tmuxSocket)) : null;
  const hasGone = ({ id, status }: InstanceView) =>
    status !== 'paused' && panes?.get(instanceSessionName(id))?.isDead !== false;
  return views.map((view) => (hasGone(view) ? { ...view, status: 'exited', busy: null } : { ...view, busy: null }));
}
