import { isAbsolute, relative } from 'node:path';

/** The folder under KLIQUE_HOME that holds the one-off plans, in a folder for each repository. */
export const ONE_OFF_FOLDER = 'one-off-plans';

const ONE_OFF_PATH = new RegExp(`/${ONE_OFF_FOLDER}/[^/]+/((?:do|review)/[^/]+)\\.md$`);

/** A plan's path as shown: relative to the checkout when it lies inside. A one-off plan has a name of its own. */
export function planName(path: string, repo: string): string {
  const inside = relative(repo, path);
  return oneOffName(path) ?? (inside.startsWith('../') || isAbsolute(inside) ? path : inside);
}

/** Such as `do/fix-the-typo-3f2a`. Null for the path of any other plan. */
export function oneOffName(path: string): string | null {
  return ONE_OFF_PATH.exec(path)?.[1] ?? null;
}
