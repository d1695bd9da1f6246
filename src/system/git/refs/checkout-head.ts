import { join } from 'node:path';
import { readIfPresent } from '../../files.ts';
import { statsOf } from '../../folders.ts';
import { linkOf } from '../worktrees/links.ts';

const SWITCH_MS = 10_000;

/** Tells an edit of a file in the checkout from what a switch of branch did to it. It starts no process. */
export class CheckoutHead {
  /** The branch, or the commit when it is detached. With reftable storage it never changes. */
  readonly text: string;
  private readonly folder: string;

  constructor(repo: string) {
    this.folder = linkOf(repo) ?? join(repo, '.git');
    this.text = this.read();
  }

  /** git writes the files under its lock on the index, and HEAD only after them. */
  isSwitching(paths: readonly string[]): boolean {
    const lockedMs = modifiedMs(join(this.folder, 'index.lock'));
    const isWriting = Date.now() - lockedMs < SWITCH_MS && paths.some((path) => modifiedMs(path) >= lockedMs);
    return isWriting || this.text !== this.read();
  }

  /** Whether HEAD has left `earlier`, and none of the files has been saved since it last moved. */
  hasSwitched(earlier: string, paths: readonly string[]): boolean {
    // A pull moves it too, and shows only in its log.
    const movedMs = Math.max(...['HEAD', 'logs/HEAD'].map((name) => modifiedMs(join(this.folder, name))));
    return earlier !== this.text && paths.every((path) => modifiedMs(path) <= movedMs);
  }

  private read(): string {
    return readIfPresent(join(this.folder, 'HEAD')) ?? '';
  }
}

function modifiedMs(path: string): number {
  return statsOf(path)?.mtimeMs ?? 0;
}
