import { appendFileSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { foldersIn } from '../system/folders.ts';
import { isStarted } from '../system/runner/launcher.ts';

/**
 * Which attempts of a run or a draft klique has launched. An attempt's folder cannot tell: its name is easy to guess,
 * so an earlier agent may have filled it.
 */
export class LaunchLog {
  private readonly path: string;

  /** `root` holds the attempts' folders, or those of their tasks. */
  constructor(private readonly root: string) {
    this.path = join(root, 'launched');
  }

  /** klique launched the attempt, and its agent began. */
  hasStarted(folder: string): boolean {
    return isStarted(folder) && this.read().includes(this.lineOf(folder));
  }

  /** Whether klique has launched any attempt in this folder. */
  hasAnyIn(folder: string): boolean {
    return folder === this.root || this.read().includes(this.lineOf(folder).replace(/"\n$/, '/'));
  }

  add(folder: string): void {
    if (!existsSync(this.path)) writeAtomic(this.path, this.read());
    appendFileSync(this.path, this.lineOf(folder));
  }

  /** There is no log before the first launch, nor for what an older klique began. Its folders are then believed. */
  private read(): string {
    const log = readIfPresent(this.path);
    if (log !== null) return log;
    const folders = foldersIn(this.root).flatMap((folder) => [folder, ...foldersIn(folder)]);
    return folders
      .filter(isStarted)
      .map((folder) => this.lineOf(folder))
      .join('');
  }

  /** Quoted, so that no line is part of another. */
  private lineOf(folder: string): string {
    return `${JSON.stringify(relative(this.root, folder))}\n`;
  }
}
