import { changedPaths } from '../diff/diff.ts';
import type { Git } from '../git.ts';

const NAMES = [
  /^(?:package|composer|deno|vcpkg)\.jsonc?$|^pnpm-workspace\.yaml$|^(?:pubspec|environment)\.ya?ml$/,
  /[.-]lock(?:b|file|\.json|\.yaml)?$|^npm-shrinkwrap\.json$/,
  /^(?:pyproject|Cargo|pixi|mise)\.toml$|^setup\.(?:py|cfg)$|^requirements.*\.(?:txt|in)$/,
  /^(?:Pip|Gem|Pod)file$|^go\.(?:mod|sum|work)$|^mix\.exs$|^Package\.(?:swift|resolved)$/,
  /^pom\.xml$|\.(?:gradle(?:\.kts)?|[cf]sproj|gemspec|cabal)$/,
];

/** Whether two trees differ in a file that tells a package manager what to install. */
export async function differInDependencies(git: Git, from: string, to: string): Promise<boolean> {
  const names = [...(await changedPaths(git, from, to))].map((path) => path.slice(path.lastIndexOf('/') + 1));
  return names.some((name) => NAMES.some((pattern) => pattern.test(name)));
}
