import { realpathSync } from 'node:fs';
import { basename, isAbsolute, join, relative } from 'node:path';
import { orElse } from '../errors.ts';
import { entriesOf, foldersIn, statsOf } from '../system/folders.ts';
import { isWithin } from '../system/paths.ts';

const MAX_MODULES = 200;
const MAX_LOOKUPS = 2000;
const NO_MODULE = /^(?:\..*|node_modules|vendor|venv|target|build|dist|__pycache__)$/;
const HOLDS_MODULES = /^(?:packages|apps|crates|libs|modules|services)$/;

/** Finds in a worktree what a runner names, with no walk of the whole tree. */
export class Places {
  private modules: string[] | undefined;
  private entries: { folder: string; name: string }[] | undefined;
  private readonly files = new Map<string, string | null>();
  /** Runners mostly print the real path. The longer comes first, as one may end with the other. */
  private readonly spellings: string[];

  constructor(readonly worktree: string) {
    const real = orElse(() => realpathSync.native(worktree), worktree);
    this.spellings = [...new Set([real, worktree])].sort((a, b) => b.length - a.length);
  }

  /** The worktree, and the folders in it where a runner may have started. */
  folders(): string[] {
    const under = (folder: string) => foldersIn(folder).filter((one) => !NO_MODULE.test(basename(one)));
    this.modules ??= under(this.worktree)
      .flatMap((folder) => (HOLDS_MODULES.test(basename(folder)) ? [folder, ...under(folder)] : folder))
      .slice(0, MAX_MODULES);
    return [this.worktree, ...this.modules];
  }

  /** What is directly in those folders, as it was when first asked. */
  topFiles(): { folder: string; name: string }[] {
    this.entries ??= this.folders().flatMap((folder) => entriesOf(folder).map(({ name }) => ({ folder, name })));
    return this.entries;
  }

  /** The path relative to the worktree. Null when it is outside, or when it could be in several modules or none. */
  file(path: string): string | null {
    if (isAbsolute(path)) {
      const root = this.spellings.find((one) => isWithin(path, one));
      return root ? relative(root, path) : null;
    }
    if (!this.files.has(path) && this.files.size < MAX_LOOKUPS) this.files.set(path, this.lookUp(path));
    return this.files.get(path) ?? null;
  }

  /** Makes a name the same in every worktree. */
  withoutWorktree(name: string): string {
    return this.spellings.reduce((text, root) => text.replaceAll(`${root}/`, '').replaceAll(root, '.'), name);
  }

  private lookUp(path: string): string | null {
    const holds = (folder: string) => statsOf(join(folder, path))?.isFile();
    const [folder, other] = holds(this.worktree) ? [this.worktree] : this.folders().filter(holds);
    return folder && !other ? this.file(join(folder, path)) : null;
  }
}
