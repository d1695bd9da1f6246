import { dirname, join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { stampOf } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { GSD } from '../trackers/records/gsd.ts';
import { RECORD_TRACKERS } from '../trackers/trackers.ts';
import { loadPlan, type PlanContext, type PlanFile } from './load.ts';
import { planName } from './name.ts';
import { candidatePaths, candidatesIn, ownerByPlace } from './places.ts';

export { PLANS_FOLDER } from './places.ts';

const DESIGN_NAME = /[-_. ]design(?:[-_]doc)?(?:\.local)?\.\w+$/i;
const DESIGN_TITLE =
  /^design(?: doc(?:ument)?)? ?[:：—–]|(?:[:：—–-] design|\bdesign (?:doc(?:ument)?|spec(?:ification)?))$/i;

export interface DiscoveryContext extends PlanContext {
  /** The config's `plan_dirs`. */
  planDirs?: readonly string[];
  /** The folder that klique was started in, relative to the checkout. */
  from?: string;
  /** The person's home, which holds the plans that all their projects share. */
  userHome?: string;
  /** Called for each file that is skipped because it cannot be read. */
  onProblem?: (error: KliqueError) => void;
}

/** The plans that have tasks: the nearest folder's first, and of those the newest. Each is read only when it is reached. */
export function* discoverPlans(context: DiscoveryContext): Generator<PlanFile> {
  for (const paths of candidatesByFolder(context)) yield* plansAmong(paths, context);
}

/** Changes whenever discovery could find something else. It reads no file. */
export function plansStamp(repo: string, planDirs: readonly string[], from: string): string {
  return candidatesByFolder({ repo, planDirs, from }).flat().map(stampOf).join();
}

/** The files that may be plans, by their place and name alone: a list for each folder from `from` up to the root. */
export function candidatesByFolder(
  context: Pick<DiscoveryContext, 'repo' | 'planDirs' | 'from' | 'userHome'>,
): string[][] {
  const { repo, planDirs = [], from = '', userHome } = context;
  const atRoot = new Set(candidatePaths(repo, planDirs, userHome));
  const subfolders = foldersUpFrom(from).slice(0, -1);
  const nearer = subfolders.map((folder) => candidatePaths(join(repo, folder), []));
  // Seen from .kiro/, the root's .kiro/specs/ looks like a package's specs/.
  const isOwn = (path: string, index: number) => ownerByPlace(planName(path, repo)) === subfolders[index];
  const own = nearer.map((paths, index) => paths.filter((path) => isOwn(path, index)));
  for (const path of own.flat()) atRoot.delete(path);
  return [...own, [...atRoot]];
}

export function* plansAmong(paths: readonly string[], context: DiscoveryContext): Generator<PlanFile> {
  const { planDirs: _dirs, from: _from, userHome: _home, onProblem, ...reading } = context;
  const candidates = paths
    .flatMap((path) => {
      const stats = statsOf(path);
      return stats?.isFile() ? [{ path, modifiedMs: stats.mtimeMs }] : [];
    })
    // A fresh clone gives all files one time, and then a dated name tells which is newer.
    .sort((a, b) => b.modifiedMs - a.modifiedMs || b.path.localeCompare(a.path));
  for (const { path } of candidates) {
    try {
      const file = loadPlan(path, reading);
      if (file.plan.tasks.length > 0 && !isDesign(file)) yield file;
    } catch (error) {
      if (!(error instanceof KliqueError)) throw error;
      if (!DESIGN_NAME.test(path)) onProblem?.(error);
    }
  }
}

/** GSD writes all the plans of a phase at once, and they are built in the order of their numbers. */
export function firstOfSeries(file: PlanFile, context: DiscoveryContext): PlanFile {
  if (file.plan.format !== GSD) return file;
  const series = [...plansAmong(candidatesIn(dirname(file.path)), { ...context, onProblem: undefined })]
    .filter(({ plan }) => plan.format === GSD && plan.tasks.some(({ done }) => !done))
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  return series[0] ?? file;
}

/** A design may hold example tasks. "responsive-design.md" is a plan only if its title says so. */
export function isDesign({ path, plan }: PlanFile): boolean {
  if (RECORD_TRACKERS.some(({ format }) => format === plan.format)) return false;
  const title = plan.title ?? '';
  return (
    (DESIGN_NAME.test(path) || DESIGN_TITLE.test(title)) && !/\bimplementation plan\b|^(?:plan|tasks):/i.test(title)
  );
}
