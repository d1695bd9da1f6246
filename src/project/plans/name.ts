import { isAbsolute, relative } from 'node:path';

/** A plan's path as shown: relative to the checkout when it lies inside. */
export function planName(path: string, repo: string): string {
  const inside = relative(repo, path);
  return inside.startsWith('../') || isAbsolute(inside) ? path : inside;
}
