import { unlessRefused } from '../../errors.ts';
import type { Plan } from '../../plan/model.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { sourceOf } from '../../project/plans/name.ts';
import { planContext } from '../../project/plans/reading.ts';
import { graphOf } from '../plan-graph.ts';
import type { Project } from '../project.ts';
import { askForPreview, type RunCommand } from './runs.ts';

/** `--dry-run`: what the engine would do, and what each of those tasks needs. */
export async function previewRun(project: Project, command: RunCommand<'run'>) {
  const preview = await askForPreview(project, command);
  const plan = planOf(project, command);
  const open = new Set(preview.tasks.map(({ address }) => address));
  const graph = plan ? graphOf(plan, ({ address }) => open.has(address)) : [];
  const byAddress = new Map(plan?.tasks.map(({ address }, index) => [address, graph[index]]));
  return { ...preview, tasks: preview.tasks.map((task) => ({ ...task, ...byAddress.get(task.address) })) };
}

/** Null when the file cannot be read, which need not stop a run that has a copy of it. */
function planOf({ repo, stored }: Project, { plan, flags, fresh }: RunCommand<'run'>): Plan | null {
  const readAs = { ...(fresh ? {} : stored.run(plan)?.flags), ...flags };
  return unlessRefused(() => loadPlan(sourceOf(plan), { ...planContext(repo, readAs, []), shallow: true }).plan);
}
