import type { Task } from '../model.ts';

interface Listing {
  index: number;
  path: string;
}

/** A file or a folder. */
interface Entry {
  children: Map<string, Entry> | null;
  /** The latest task to list this very path. */
  latest: number | null;
  /** The listings of paths below it since then, one for each task. */
  below: Listing[] | null;
}

/** A deeper path is taken for its folder at this depth, which bounds the size of the index. */
const MAX_DEPTH = 24;
const MAX_ALTERNATIVES = 16;

/** Finds the earlier tasks that list a task's files. Each of those needs the ones before it, so the latest will do. */
export class FileIndex {
  private readonly root = newEntry();

  /** Records the task's files, and returns its links. Tasks are added in the plan's order. */
  add({ files }: Task, index: number) {
    const links = new Map<number, string>();
    const link = (other: number, path: string) => other < index && !links.has(other) && links.set(other, path);
    for (const path of files.flatMap((file) => spelledOut(file.path))) {
      const listing = { index, path };
      const route = this.routeTo(path);
      let covering = -1;
      for (const { latest } of route) covering = Math.max(covering, latest ?? -1);
      if (covering >= 0) link(covering, path);
      const own = route.pop() ?? this.root;
      for (const inside of own.below ?? []) link(inside.index, inside.path);
      [own.latest, own.below] = [index, null];
      for (const folder of route) {
        if (!folder.below) folder.below = [listing];
        else if (folder.below.at(-1)?.index !== index) folder.below.push(listing);
      }
    }
    return Array.from(links, ([other, via]) => ({ index: other, kind: 'file' as const, via }));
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
      let child = entry.children.get(name);
      if (!child) {
        child = newEntry();
        entry.children.set(name, child);
      }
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
  return { children: null, latest: null, below: null };
}
