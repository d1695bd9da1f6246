import { readActivities } from '../../store/instances.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { allPanes, instanceSessionName } from '../../system/tmux/session.ts';
import type { Project } from '../project.ts';
import { type InstanceView, instanceView } from './views.ts';

/** This repository's instances, as the engine last saw them. */
export function instanceViews({ home, repo, stored }: Project): InstanceView[] {
  const own = stored.instances.filter((instance) => instance.repo === repo);
  const activities = own.length > 0 ? readActivities(home) : null;
  return own.map((instance) => instanceView(instance, activities?.get(instance.id)));
}

/** For when no engine runs: an instance whose pane has gone since is not shown as alive. */
export async function unwatchedViews(project: Project): Promise<InstanceView[]> {
  const views = instanceViews(project);
  const panes = views.length > 0 ? await allPanes(new TmuxServer(project.home.tmuxSocket)) : null;
  const hasGone = ({ id, status }: InstanceView) =>
    status !== 'paused' && panes?.get(instanceSessionName(id))?.isDead !== false;
  return views.map((view) => (hasGone(view) ? { ...view, status: 'exited', busy: null } : { ...view, busy: null }));
}
