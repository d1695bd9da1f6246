import type { Task } from '../model.ts';

interface Listing {
  index: number;
  path: string;
}

/** A file or a folder. */
interface Entry {
  children: Map<string, Entry> | null;
  /** The latest listing of this very path. */
  latest: Listing | null;
  /** The listings of paths below it since then, one for each task. */
  below: Listing[];
}

/** A deeper path is taken for its folder at this depth, which bounds the size of the index. */
const MAX_DEPTH = 24;
const MAX_ALTERNATIVES = 16;

/** Finds the earlier tasks that list a task's files. Each of those needs the ones before it, so the latest will do. */
export class FileIndex {
  private readonly root = newEntry();

  /** Records the task's files, and returns its links. Tasks are added in the plan's order. */
  add({ files }: Task, index: number) {
    const routes = files.flatMap(({ path }) => spelledOut(path)).map((path) => ({ path, route: this.routeTo(path) }));
    const links = routes.flatMap(({ path, route }) => {
      const covering = route.reduce((found, { latest }) => Math.max(found, latest?.index ?? -1), -1);
      const inside = route.at(-1)?.below.splice(0) ?? [];
      const listings = covering < 0 ? inside : [{ index: covering, path }, ...inside];
      return listings.map((listing) => ({ index: listing.index, kind: 'file' as const, via: listing.path }));
    });
    for (const { path, route } of routes) {
      const own = route.pop();
      if (own) own.latest = { index, path };
      for (const { below } of route) if (below.at(-1)?.index !== index) below.push({ index, path });
    }
    return links;
  }

  /** Whether a task has listed this path, or a folder that holds it. */
  has(path: string): boolean {
    return this.routeTo(path).some(({ latest }) => latest !== null);
  }

  /** The entries from the root down to the path. A glob is taken for all under its fixed part. */
  private routeTo(path: string): Entry[] {
    let entry = this.root;
    const route = [entry];
    for (const name of path.split('/', MAX_DEPTH)) {
      if (name.includes('*') || name.includes('{')) break;
      if (name === '' || name === '.') continue;
      entry.children ??= new Map();
      const child = entry.children.get(name) ?? newEntry();
      entry.children.set(name, child);
      entry = child;
      route.push(entry);
    }
    return route;
  }
}

/** `src/{a,b}.ts` is two files. Only the first braces are read, and any others count as a glob. */
function spelledOut(path: string): string[] {
  const [, head = '', list = '', tail = ''] = /^([^{]{0,300})\{([^{}]{1,300})\}(.{0,300})$/.exec(path) ?? [];
  const names = list.split(',');
  return names.length < 2 || names.length > MAX_ALTERNATIVES ? [path] : names.map((name) => head + name.trim() + tail);
}

function newEntry(): Entry {
  return { children: null, latest: null, below: [] };
}
