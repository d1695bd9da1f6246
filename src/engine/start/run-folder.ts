import { folderOfPlan, packageOf } from '../../project/plans/package-folder.ts';
import { planContext } from '../../project/plans/reading.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Flags, Run } from '../../workflow/state.ts';
import type { FilesInForce } from '../sources/files-in-force.ts';

/** The folder that the plan speaks from. A run keeps it wherever it is resumed, and whatever files its tasks make. */
export function folderOfRun(
  request: Params<'run'>,
  known: Run | undefined,
  inForce: FilesInForce,
  allowChecks: readonly string[],
): Flags {
  const { plan, repo, flags, fresh, from = '' } = request;
  if (known?.repo === repo && !fresh && !wasDeclined(known)) return { folder: known.flags.folder };
  if (packageOf(plan, repo) === '') return { folder: undefined };
  const file = inForce.plan(plan, planContext(repo, flags, allowChecks));
  return { folder: folderOfPlan(file, repo, from) || undefined };
}

function wasDeclined({ mode, deliveries, tasks }: Run): boolean {
  return mode === 'stopped' && deliveries.every(({ tip }) => tip === null) && tasks.every(({ work }) => !work);
}
