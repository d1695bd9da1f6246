import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesOf, foldersIn } from '../../system/folders.ts';
import { expandHome } from '../../system/paths.ts';
import { FINISHED_FOLDER } from '../trackers/moved-plan.ts';

export const PLANS_FOLDER = 'docs/plans';
/** This folder's sub-folders hold the files of single tasks. */
const PLANNING_FOLDER = 'docs/workflow/planning';

interface Place {
  /** A `*` stands for each sub-folder. */
  folder: string;
  /** The files in it that are plans. Without this, any markdown is, also in direct sub-folders. */
  files?: RegExp;
  /** The name is too common to tell that the folder above it is a package, so it counts only at the root. */
  isAtRoot?: true;
}

const TASK_LIST = /^tasks\.md$/i;
const MARKDOWN = /^[^.].*\.(?:md|markdown)$/is;

const PLACES: readonly Place[] = [
  { folder: PLANS_FOLDER },
  { folder: 'docs/*/plans' },
  { folder: PLANNING_FOLDER, files: MARKDOWN },
  { folder: '.ralphex/plans' },
  { folder: 'specs/*', files: TASK_LIST },
  { folder: '.specify/specs/*', files: TASK_LIST },
  { folder: '.kiro/specs/*', files: TASK_LIST },
  { folder: 'openspec/changes/*', files: TASK_LIST },
  { folder: '.claude/plans' },
  { folder: '.claude', files: /^plan\.md$/i },
  { folder: '.cursor/plans' },
  { folder: '.agent/plans' },
  { folder: '.agents/plans' },
  { folder: '.planning/phases/*', files: /(?:^|-)plan\.md$/i },
  { folder: '.planning/quick/*', files: /(?:^|-)plan\.md$/i },
  { folder: '.taskmaster/tasks', files: /^tasks\.json$/i },
  { folder: 'thoughts/shared/plans' },
  { folder: 'docs/stories' },
  { folder: 'conductor/tracks/*', files: /^plan\.md$/i },
  { folder: 'scripts/ralph', files: /^prd\.json$/i },
  { folder: 'plans', isAtRoot: true },
  { folder: 'tasks', files: /^(?:prd-.*\.md|prd\.json|tasks\.json)$/i, isAtRoot: true },
  { folder: '', files: /^(?:prd\.json|.+\.plan\.md)$/i, isAtRoot: true },
];
/** In the person's home. These hold the plans of all their projects. */
const SHARED_FOLDERS = ['.claude/plans', '.cursor/plans'];

const NON_PLAN_NAME = /^(?:design|spec|proposal|requirements|research|readme|index|_?template)\.|[-_.]template\.\w+$/i;
const SPEC_NAME = /^(?:spec|requirements|proposal)\.md$/i;
const NON_PLAN_FOLDER = /^(?:\..*|_?templates?|designs?|node_modules)$/i;

const MARKED_PLACES = PLACES.filter(({ isAtRoot }) => !isAtRoot).map(({ folder, files }) => ({
  pattern: new RegExp(`(?:^|/)${folder.replaceAll('.', '\\.').replace('*', '[^/]+')}/`),
  files: files === MARKDOWN ? undefined : files,
}));

/** The folder whose usual places hold a plan of this name: '' for the root, and null when it is in no such place. */
export function ownerByPlace(name: string): string | null {
  const starts = MARKED_PLACES.flatMap(({ pattern, files }) => {
    const place = pattern.exec(name);
    const rest = name.slice((place?.index ?? 0) + (place?.[0].length ?? 0));
    return place && (!files || (!rest.includes('/') && files.test(rest))) ? place.index : [];
  });
  return starts.length > 0 ? name.slice(0, Math.min(...starts)) : null;
}

/** The files under a folder that may be plans, by their place and name alone. */
export function candidatePaths(root: string, planDirs: readonly string[], userHome?: string): string[] {
  const configured = planDirs.map((folder) => resolve(root, expandHome(folder, homedir())));
  // A home folder may be a repository itself.
  const shared = new Set(root === userHome ? SHARED_FOLDERS : []);
  const usual = PLACES.filter(({ folder }) => !shared.has(folder)).flatMap(({ folder, files }) => {
    const [parent = '', child] = folder.split('*');
    const folders =
      child === undefined ? [join(root, parent)] : planFoldersIn(join(root, parent)).map((one) => join(one, child));
    return folders.flatMap((one) => (files ? filesIn(one, files) : candidatesUnder(one)));
  });
  const paths = [...usual, ...configured.flatMap(candidatesUnder)];
  // A configured folder may lead to the files of single tasks, which lie below the planning folder.
  return [...new Set(paths)].filter((path) => !dirname(path).startsWith(`${join(root, PLANNING_FOLDER)}/`));
}

/** Nothing says which project one of these is for, so none is ever taken unasked. */
export function sharedCandidates(userHome: string | undefined): string[] {
  return userHome ? SHARED_FOLDERS.flatMap((folder) => filesIn(join(userHome, folder), MARKDOWN)) : [];
}

/** The files that may be plans in a folder and its direct sub-folders. */
export function candidatesUnder(folder: string): string[] {
  return [folder, ...planFoldersIn(folder)].flatMap(candidatesIn);
}

/** A folder with a tasks.md and a spec is one feature's, and its other documents describe that feature. */
export function candidatesIn(folder: string): string[] {
  const paths = filesIn(folder, MARKDOWN);
  const lists = paths.filter((path) => TASK_LIST.test(basename(path)));
  const isFeature = lists.length > 0 && entriesOf(folder).some(({ name }) => SPEC_NAME.test(name));
  return isFeature ? lists : [...paths, ...filesIn(folder, /^prd\.json$/i)];
}

function filesIn(folder: string, names: RegExp): string[] {
  return entriesOf(folder)
    .filter((entry) => !entry.isDirectory() && names.test(entry.name) && !NON_PLAN_NAME.test(entry.name))
    .map(({ name }) => join(folder, name));
}

function planFoldersIn(folder: string): string[] {
  return foldersIn(folder).filter(
    (path) => !FINISHED_FOLDER.test(basename(path)) && !NON_PLAN_FOLDER.test(basename(path)),
  );
}
