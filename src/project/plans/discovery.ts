import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { stampOf } from '../../system/files.ts';
import { entriesOf, foldersIn, statsOf } from '../../system/folders.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { FINISHED_FOLDER } from '../trackers/moved-plan.ts';
import { loadPlan, type PlanContext, type PlanFile } from './load.ts';
import { planName } from './name.ts';

export const PLANS_FOLDER = 'docs/plans';
/** Each of these holds one folder for each feature, in which only tasks.md is the plan. */
const FEATURE_FOLDERS = ['specs', '.specify/specs', '.kiro/specs', 'openspec/changes'];
/** This folder's sub-folders hold the files of single tasks. */
const PLANNING_FOLDER = 'docs/workflow/planning';

/** Matches the end of a plan's path if it is in one of the places above. What comes before is the package's folder. */
const USUAL_PLACE = new RegExp(
  `(?:^|/)(?:(?:docs/(?:[^/]+/)?plans|\\.ralphex/plans|${PLANNING_FOLDER})/|(?:${FEATURE_FOLDERS.join('|').replaceAll('.', '\\.')})/[^/]+/tasks\\.md$)`,
);

const MARKDOWN = /^[^.].*\.(?:md|markdown)$/is;
const NON_PLAN_NAME = /^(?:design|spec|proposal|requirements|research|readme|index|_?template)\.|[-_.]template\.\w+$/i;
const SPEC_NAME = /^(?:spec|requirements|proposal)\.md$/i;
const NON_PLAN_FOLDER = /^(?:\..*|_?templates?|designs?|node_modules)$/i;
const DESIGN_NAME = /[-_. ]design(?:[-_]doc)?(?:\.local)?\.\w+$/i;
const DESIGN_TITLE =
  /^design(?: doc(?:ument)?)? ?[:：—–]|(?:[:：—–-] design|\bdesign (?:doc(?:ument)?|spec(?:ification)?))$/i;

export interface DiscoveryContext extends PlanContext {
  /** The config's `plan_dirs`. */
  planDirs?: readonly string[];
  /** The folder that klique was started in, relative to the checkout. */
  from?: string;
  /** Called for each file that is skipped because it cannot be read. */
  onProblem?: (error: KliqueError) => void;
}

/** The plans that have tasks: the nearest folder's first, and of those the newest. Each is read only when it is reached. */
export function* discoverPlans(context: DiscoveryContext): Generator<PlanFile> {
  for (const paths of candidatesByFolder(context)) yield* plansAmong(paths, context);
}

/** The folder whose usual places hold a plan of this name: '' for the root, and null when it is in no such place. */
export function ownerByPlace(name: string): string | null {
  const place = USUAL_PLACE.exec(name);
  return place && name.slice(0, place.index);
}

/** Changes whenever discovery could find something else. It reads no file. */
export function plansStamp(repo: string, planDirs: readonly string[] = [], from = ''): string {
  return candidatesByFolder({ repo, planDirs, from }).flat().map(stampOf).join();
}

/** The files that may be plans, by their place and name alone: a list for each folder from `from` up to the root. */
export function candidatesByFolder(context: Pick<DiscoveryContext, 'repo' | 'planDirs' | 'from'>): string[][] {
  const { repo, planDirs = [], from = '' } = context;
  const atRoot = new Set(candidatePaths(repo, planDirs));
  const subfolders = foldersUpFrom(from).slice(0, -1);
  const nearer = subfolders.map((folder) => candidatePaths(join(repo, folder), []));
  // Seen from .kiro/, the root's .kiro/specs/ looks like a package's specs/.
  const isOwn = (path: string, index: number) => ownerByPlace(planName(path, repo)) === subfolders[index];
  const own = nearer.map((paths, index) => paths.filter((path) => isOwn(path, index)));
  for (const path of own.flat()) atRoot.delete(path);
  return [...own, [...atRoot]];
}

function candidatePaths(repo: string, planDirs: readonly string[]): string[] {
  const tools = planFoldersIn(join(repo, 'docs')).map((folder) => join(folder, 'plans'));
  const configured = planDirs.map((folder) => resolve(repo, folder.replace(/^~(?=\/|$)/, homedir)));
  const planning = join(repo, PLANNING_FOLDER);
  const paths = [
    ...[join(repo, PLANS_FOLDER), ...tools, join(repo, '.ralphex/plans'), ...configured].flatMap(candidatesUnder),
    ...markdownIn(planning),
    ...FEATURE_FOLDERS.flatMap((place) => planFoldersIn(join(repo, place)).flatMap(markdownIn)).filter(isTaskList),
  ];
  // A configured folder may lead to the files of single tasks, which lie below the planning folder.
  return [...new Set(paths)].filter((path) => !dirname(path).startsWith(`${planning}/`));
}

/** The files that may be plans in a folder and its direct sub-folders. */
export function candidatesUnder(folder: string): string[] {
  return [folder, ...planFoldersIn(folder)].flatMap(candidatesIn);
}

/** A folder with a tasks.md and a spec is one feature's, and its other documents describe that feature. */
export function candidatesIn(folder: string): string[] {
  const paths = markdownIn(folder);
  const lists = paths.filter(isTaskList);
  const isFeature = lists.length > 0 && entriesOf(folder).some(({ name }) => SPEC_NAME.test(name));
  return isFeature ? lists : paths;
}

export function* plansAmong(paths: readonly string[], context: DiscoveryContext): Generator<PlanFile> {
  const { planDirs: _dirs, from: _from, onProblem, ...reading } = context;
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

function isTaskList(path: string): boolean {
  return /^tasks\.md$/i.test(basename(path));
}

/** A design may hold example tasks. "responsive-design.md" is a plan only if its title says so. */
export function isDesign({ path, plan }: PlanFile): boolean {
  const title = plan.title ?? '';
  return (
    (DESIGN_NAME.test(path) || DESIGN_TITLE.test(title)) && !/\bimplementation plan\b|^(?:plan|tasks):/i.test(title)
  );
}

function markdownIn(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => !entry.isDirectory() && MARKDOWN.test(entry.name) && !NON_PLAN_NAME.test(entry.name))
    .map(({ name }) => join(folder, name));
}

function planFoldersIn(folder: string): string[] {
  return foldersIn(folder).filter(
    (path) => !FINISHED_FOLDER.test(basename(path)) && !NON_PLAN_FOLDER.test(basename(path)),
  );
}
