import ignore from 'ignore';
import { someOf } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import { isLockfile, isTestFile, stemOf } from './file-roles.ts';
import type { Request } from './request.ts';

// The signs that a change's paths give.

/** More files than this share one sign. */
const MAX_SIGNS = 5;

/** `version` tells one content of the file from another. */
interface ChangedFile {
  path: string;
  version: string;
}

export function protectedSigns(files: readonly ChangedFile[], patterns: readonly string[], request: Request): Sign[] {
  const rules = ignore({ ignorecase: false }).add(patterns.map((pattern) => pattern.replace(/^\.\//, '/')));
  const touched = files.filter(({ path }) => ignore.isPathValid(path) && rules.ignores(path));
  // A plan that lists a folder has not thereby asked for the protected files in it.
  const isAsked = ({ path }: ChangedFile) => request.files.some((file) => file.path.replace(/^\.\//, '') === path);
  return [false, true].flatMap((isMinor) =>
    inGroups(touched.filter((file) => isAsked(file) === isMinor)).map((group) => ({
      kind: 'protected',
      path: group[0]?.path ?? null,
      text: `The task changes ${pathsOf(group)}, which "protected_paths" covers${isMinor ? ', as its plan says' : ''}.`,
      id: group.map(({ path, version }) => `protected ${path} ${version}`).join('\n'),
      is_minor: isMinor,
    })),
  );
}

/** `textOf` gives a changed test file's text. A task that lists no file has none outside its list. */
export function outsideSigns(paths: readonly string[], request: Request, textOf: (path: string) => string): Sign[] {
  if (request.files.length === 0) return [];
  const stems = request.files.map(({ path }) => stemOf(path)).filter(Boolean);
  const isTestOfListed = (path: string) =>
    isTestFile(path) &&
    stems.some((stem) => stemOf(path).includes(stem) || textOf(path).toLowerCase().replace(/[_-]/g, '').includes(stem));
  const outside = paths.filter((path) => !request.lists(path) && !isLockfile(path) && !isTestOfListed(path));
  return inGroups(outside.map((path) => ({ path }))).map((group) => ({
    kind: 'outside_task',
    path: group[0]?.path ?? null,
    text: `The task does not list ${pathsOf(group)}.`,
    id: `outside_task ${group.map(({ path }) => path).join('\n')}`,
  }));
}

function inGroups<T>(files: readonly T[]): T[][] {
  const single = files.length > MAX_SIGNS ? MAX_SIGNS - 1 : MAX_SIGNS;
  const groups = [...files.slice(0, single).map((file) => [file]), files.slice(single)];
  return groups.filter((group) => group.length > 0);
}

function pathsOf(files: readonly { path: string }[]): string {
  return someOf(
    files.map(({ path }) => path),
    10,
  );
}
