import { oneOffName, sourceOf } from '../../project/plans/name.ts';
import { listOneOffPlans, removeOneOffPlan } from '../../store/one-off-plans.ts';
import { statsOf } from '../../system/folders.ts';
import { type Candidate, isOlderThan, type Sweep } from './sweep.ts';

/** The one-off plans whose command was killed before it had started their run. A new one's may still be at it. */
export function unusedPlans({ home, stored, sites, scope }: Sweep): Candidate[] {
  const used = new Set([
    ...stored.list().map(({ plan }) => plan),
    ...Object.keys(sites.copies.records.runs).map(sourceOf),
  ]);
  return listOneOffPlans(home, scope.repo).flatMap((path): Candidate[] => {
    const stats = statsOf(path);
    if (used.has(path) || !stats || !isOlderThan(Math.max(1, scope.run_days), stats.mtimeMs)) return [];
    const remove = async () => {
      removeOneOffPlan(path);
      return {};
    };
    const inspect = async () => ({ facts: { bytes: stats.size }, remove });
    return [{ kind: 'run', name: path, repo: scope.repo, label: `${oneOffName(path)} (never started)`, inspect }];
  });
}
