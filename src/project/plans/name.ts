import { existsSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';

/** The folder under KLIQUE_HOME that holds the one-off plans, in a folder for each repository. */
export const ONE_OFF_FOLDER = 'one-off-plans';

const FAR_PATH = /^(.+)@([a-z][a-z0-9-]*)(?::([\w.,-]+))?$/s;
const ONE_OFF_PATH = new RegExp(`/${ONE_OFF_FOLDER}/[^/]+/((?:do|review)/[^/]+)\\.md$`);

/** A plan's path as shown: relative to the checkout when it lies inside. A one-off plan has a name of its own. */
export function planName(path: string, repo: string): string {
  const inside = relative(repo, path);
  return oneOffName(path) ?? (inside.startsWith('../') || isAbsolute(inside) ? path : inside);
}

/** Such as `do/fix-the-typo-3f2a`. Null for the path of any other plan. */
export function oneOffName(path: string): string | null {
  const { source } = splitFarPlan(path) ?? { source: path };
  const name = ONE_OFF_PATH.exec(source)?.[1];
  return name ? name + path.slice(source.length) : null;
}

/** A plan as it runs on a host. `section` is set where PR sections have a site to themselves, as in "2" or "1,3". */
export interface FarPlan {
  source: string;
  host: string;
  section: string | null;
}

/** Such as `docs/plans/cache.md@spare`, or `docs/plans/cache.md@cluster:2`. It stands wherever a plan's path can. */
export function farPlanPath({ source, host, section }: FarPlan): string {
  return `${source}@${host}${section === null ? '' : `:${section}`}`;
}

/** Null for the path of a plan that runs here. */
export function splitFarPlan(path: string): FarPlan | null {
  const [, source, host, section = null] = FAR_PATH.exec(path) ?? [];
  return source && host && !existsSync(path) ? { source, host, section } : null;
}

/** For two runs of one plan. A run whose path names no sections has them all. */
export function shareSections(one: string, other: string): boolean {
  const [own, theirs] = [one, other].map((path) => splitFarPlan(path)?.section?.split(','));
  return !own || !theirs || own.some((id) => theirs.includes(id));
}

/** The plan's file, wherever it runs. */
export function sourceOf(path: string): string {
  return splitFarPlan(path)?.source ?? path;
}
