import { changedPaths } from '../diff/diff.ts';
import type { Git } from '../git.ts';

const NAMES = [
  /^(?:package|composer|deno|vcpkg)\.jsonc?$|^pnpm-workspace\.yaml$|^(?:pubspec|environment)\.ya?ml$/,
  /[.-]lock(?:b|file|\.json|\.yaml)?$|^npm-shrinkwrap\.json$/,
  /^(?:pyproject|Cargo|pixi|mise)\.toml$|^setup\.(?:py|cfg)$|^requirements.*\.(?:txt|in)$/,
  /^(?:Pip|Gem|Pod)file$|^go\.(?:mod|sum|work)$|^mix\.exs$|^Package\.(?:swift|resolved)$/,
  /^pom\.xml$|\.(?:gradle(?:\.kts)?|[cf]sproj|gemspec|cabal)$/,
];

/** A file that tells a package manager what to install. */
export function isDependencyFile(path: string): boolean {
  return NAMES.some((pattern) => pattern.test(path.slice(path.lastIndexOf('/') + 1)));
}

export async function differInDependencies(git: Git, from: string, to: string): Promise<boolean> {
  return [...(await changedPaths(git, from, to))].some(isDependencyFile);
}
