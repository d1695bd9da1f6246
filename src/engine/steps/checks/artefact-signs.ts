import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { baseName, isLockfile } from '../../../inspection/file-roles.ts';
import type { Request } from '../../../inspection/request.ts';
import { groupBy } from '../../../lists.ts';
import { formatSize } from '../../../text/bytes.ts';
import { someOf } from '../../../text/words.ts';
import type { Sign } from '../../../workflow/state.ts';
import { MAX_PLACES } from '../../secrets/secret-signs.ts';

// The signs that a change holds what a tool left behind.

const HUGE_BYTES = 10 * 2 ** 20;
const MAX_SIGNS = 5;

/** How many new files make a flood: in a folder that only tools fill, in one that builds usually do, and in any. */
const FLOOD = { store: 20, build: 50, any: 1000 };
const STORE =
  /^(?:node_modules|bower_components|\.pnpm-store|\.npm|\.?venv|site-packages|__pycache__|\.(?:\w+_)?cache|\.tox|\.gradle|\.m2|\.next|\.nuxt|\.svelte-kit|\.turbo|\.parcel-cache|\.terraform|\.nyc_output|htmlcov)$/;
const BUILD = /^(?:dist|_?build|out|target|obj|coverage|_site)$/;
const SOURCE = /^(?:src|lib|app|pkg|internal|cmd|tests?|testdata|fixtures)$/;

/** A changed file. A size is null on the side that lacks it. */
export interface SizedFile {
  path: string;
  before: number | null;
  after: number | null;
  /** The base has its content under another name. */
  isMoved: boolean;
  /** Where it leads, if it is a link. */
  target: string | null;
}

export async function artefactSigns(
  files: readonly SizedFile[],
  request: Request,
  isInBase: (folder: string) => Promise<boolean>,
): Promise<Sign[]> {
  const floods = await floodsAmong(files, request, isInBase);
  const flooded = new Set(floods.flatMap(({ paths }) => paths));
  const others = files.filter(({ path }) => !flooded.has(path));
  const artefact = (path: string, what: string, cure: string, version = ''): Sign => ({
    kind: 'artefact',
    path,
    text: `${what} ${cure}`,
    id: idOf(`${path}\n${version}`),
    is_minor: listsExactly(request, path),
  });
  const signs = [
    ...floods.map(({ folder, paths }) =>
      artefact(
        folder || '.',
        `${folder ? `${folder}/` : 'The top folder'} has ${paths.length} new files, which look generated.`,
        'See that git ignores them, or remove them.',
      ),
    ),
    ...others
      .filter(isHuge)
      .map(({ path, after }) =>
        artefact(
          path,
          `${path} has ${after?.toLocaleString('en-US')} bytes, which is over the limit of ${formatSize(HUGE_BYTES)}.`,
          'See that git ignores it, or remove it.',
        ),
      ),
    ...others
      .filter(leadsOut)
      .map(({ path, target }) =>
        artefact(
          path,
          `${path} is a link to ${target}, which another clone will not have.`,
          'Make it a relative link within the repository, see that git ignores it, or remove it.',
          target ?? '',
        ),
      ),
  ];
  return bounded(signs);
}

/** The last sign stands for all that do not get their own. */
export function bounded(signs: readonly Sign[], most = MAX_SIGNS): Sign[] {
  const gravestFirst = signs.toSorted((a, b) => Number(a.is_minor ?? false) - Number(b.is_minor ?? false));
  const [last, ...rest] = gravestFirst.slice(most - 1);
  if (!last || rest.length === 0) return gravestFirst;
  const paths = rest.map(({ path }) => path ?? '');
  const text = `${last.text} See also ${someOf(paths, MAX_PLACES)}.`;
  const id = idOf([last, ...rest].map((sign) => sign.id).join());
  return [...gravestFirst.slice(0, most - 1), { ...last, text, id }];
}

export function idOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

async function floodsAmong(
  files: readonly SizedFile[],
  request: Request,
  isInBase: (folder: string) => Promise<boolean>,
) {
  // A file that was moved and edited still has its name.
  const deleted = new Set(files.flatMap(({ path, after }) => (after === null ? baseName(path) : [])));
  const added = files.filter(
    ({ path, before, isMoved }) => before === null && !isMoved && !deleted.has(baseName(path)),
  );
  const paths = added.map(({ path }) => path);
  const floods: { folder: string; paths: string[] }[] = [];
  for (const [folder, inside] of groupBy(paths, toolFolderOf)) {
    const isStore = STORE.test(baseName(folder));
    const holdsSource = !isStore && request.files.some(({ path }) => path.startsWith(`${folder}/`));
    if (!folder || holdsSource || inside.length < (isStore ? FLOOD.store : FLOOD.build)) continue;
    // A project that commits such a folder means to.
    if (!(await isInBase(folder))) floods.push({ folder, paths: inside });
  }
  const named = new Set(floods.flatMap((flood) => flood.paths));
  const rest = paths.filter((path) => !named.has(path));
  for (const inside of groupBy(rest, (path) => foldersOf(path)[0] ?? '').values())
    if (inside.length >= FLOOD.any) floods.push({ folder: commonFolder(inside), paths: inside });
  return floods;
}

/** The outermost folder of the path that has a tool's name. Under `src/`, a `build/` is source like any other. */
function toolFolderOf(path: string): string {
  const folders = foldersOf(path);
  const source = folders.findIndex((name) => SOURCE.test(name));
  const at = folders.findIndex(
    (name, depth) => STORE.test(name) || (BUILD.test(name) && (source < 0 || depth < source)),
  );
  return folders.slice(0, at + 1).join('/');
}

function commonFolder(paths: readonly string[]): string {
  const folders = foldersOf(paths[0] ?? '');
  const isShared = (prefix: string) => paths.every((path) => path.startsWith(prefix));
  while (folders.length > 0 && !isShared(`${folders.join('/')}/`)) folders.pop();
  return folders.join('/');
}

function foldersOf(path: string): string[] {
  return path.split('/').slice(0, -1);
}

function isHuge({ path, before, after, isMoved }: SizedFile): boolean {
  return (after ?? 0) > HUGE_BYTES && (before ?? 0) <= HUGE_BYTES && !isMoved && !isLockfile(path);
}

function leadsOut({ path, target }: SizedFile): boolean {
  return target !== null && (posix.isAbsolute(target) || `${posix.join(path, '..', target)}/`.startsWith('../'));
}

/** A plan that lists a folder has not thereby asked for a huge file in it. */
function listsExactly({ files }: Request, path: string): boolean {
  return files.some((file) => file.path.replace(/^\.\/|\/\**$/g, '') === path);
}
