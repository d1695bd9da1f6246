import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import { changesBetween, isAbsent, RAW, readablePath } from '../system/git/diff/diff.ts';
import { listFiles } from '../system/git/files.ts';
import type { Git } from '../system/git/git.ts';
import {
  type Head,
  hasConflicts,
  isSettled,
  readHead,
  settleHead,
  withWorkLeftBehind,
} from '../system/git/refs/head.ts';
import { detachHead, moveBranch } from '../system/git/refs/refs.ts';
import { pinnedTree, saveWork } from '../system/git/refs/saved.ts';
import { differInDependencies } from '../system/git/trees/dependency-files.ts';
import { writeTree } from '../system/git/trees/objects.ts';
import { editTree, stageTree } from '../system/git/trees/private-index.ts';
import { restoreFiles } from '../system/git/trees/restore.ts';
import { type Snapshot, takeSnapshot } from '../system/git/trees/snapshot.ts';
import { dirtySubmodules, resetSubmodules } from '../system/git/worktrees/submodules.ts';
import { both } from '../system/wait.ts';
import { makeWithin } from '../system/within.ts';
import { someOf } from '../text/words.ts';
import { type Frozen, frozenPathOf, readFrozen } from './frozen.ts';
import { stopExpectingCommits } from './own-commits.ts';
import type { Known } from './repair.ts';
import { outdateSetup, type SetupRecord } from './setup/record.ts';
import { withoutSetup, withSetup } from './setup/trees.ts';
import type { Worktree } from './worktree.ts';

const MOMENT_MS = 100;

export interface Look {
  head: Head;
  /** What would be committed, and the same with set-up's files. */
  tree: string;
  whole: string;
  /** Nested repositories that set-up did not make. */
  nested: string[];
}

/** The task or the delivery whose work the worktree holds. */
export interface WorkOwner {
  /** Starts a line of the history, as in "Task 2". */
  subject: string;
  /** Names its saved work. */
  title: string;
  /** The name of the ref that keeps its last checked tree. */
  pin: string;
  /** Null for a delivery. */
  task: (Known & { isCommitting: boolean }) | null;
}

/** A worktree that is set up, while no agent is at work in it. Nothing here resets anything that it has not saved. */
export class Workspace {
  readonly git: Git;
  /** Stands in for the next snapshot. */
  private known: Snapshot | null = null;

  constructor(
    private readonly worktree: Worktree,
    readonly setup: SetupRecord,
    private readonly owner: WorkOwner,
  ) {
    this.git = worktree.git;
  }

  get isFrozen(): boolean {
    return existsSync(this.frozenPath);
  }

  note(text: string): void {
    this.worktree.note(`${this.owner.subject}: ${text}`);
  }

  /** Spares the next look its snapshot. Nothing may have touched the files since this one was taken. */
  assume(files: Snapshot): void {
    this.known = files;
  }

  /**
   * The same with the snapshot that the last op has just taken, for work that undoes or checks again whatever changes
   * from now on. An edit in the moment between the two is then treated as one made a moment later.
   */
  assumeThawed(): void {
    const { thawed } = this.worktree.lease;
    if (thawed?.path === this.git.folder && performance.now() - thawed.atMs < MOMENT_MS) this.assume(thawed.files);
  }

  async look(base: string): Promise<Look> {
    this.worktree.lease.thawed = null;
    const snapshot = this.known ? Promise.resolve(this.known) : takeSnapshot(this.git);
    this.known = null;
    const [head, { whole, nested }] = await both(readHead(this.git, this.worktree.branch), snapshot);
    const tree = await withoutSetup(this.git, whole, base, this.setup);
    return { head, whole, tree, nested: nested.filter((path) => !this.setup.nested.includes(path)) };
  }

  /** Folds in the commits that an agent made, and puts a moved HEAD right. A conflict is left alone unless forced. */
  async settle(base: string, force = false): Promise<Look> {
    const look = await this.look(base);
    const { head } = look;
    if (isSettled(head, base)) stopExpectingCommits(this.worktree);
    if (isSettled(head, base) || (!force && (head.unfinished || (await hasConflicts(this.git))))) return look;
    const id = await this.save(base, look, 'the worktree as it was before its commits were folded in');
    const whole = await withWorkLeftBehind(this.git, head, base, look.whole);
    if (whole !== look.whole) await this.restore(whole, look.whole, look.nested);
    await settleHead(this.git, head, this.worktree.branch, base, await withoutSetup(this.git, whole, base, this.setup));
    stopExpectingCommits(this.worktree);
    const found = !head.isOnBranch ? 'HEAD had left' : head.tip ? 'commits were made on' : 'somebody had deleted';
    this.note(`${found} ${this.worktree.branch}. klique put that right and kept the work (saved as ${id}).`);
    return this.look(base);
  }

  /** From now until `thaw`, no change counts. It is on disk, so it also holds for an op that a crash cuts short. */
  freeze(frozen: Frozen): void {
    this.worktree.lease.thawed = null;
    writeAtomic(this.frozenPath, JSON.stringify(frozen));
  }

  /** Puts another tree in the files until `thaw`. The way back is on disk first, so a crash cannot leave it there. */
  async swapIn(base: string, tree: string, standIn: string, what: string): Promise<void> {
    this.freeze({ base, tree, what, flag: null, standIn });
    const look = await this.look(base);
    if (look.tree !== tree) await this.saveUndone(base, look, what, ['its files']);
    await stageTree(this.git, standIn);
    await this.restore(await withSetup(this.git, standIn, this.setup), look.whole, look.nested);
  }

  async thaw(): Promise<void> {
    if (!this.isFrozen) return;
    const { base, tree, flag, onlyLitter, standIn, ...frozen } = readFrozen(this.git.folder) ?? (await this.refrozen());
    const what = standIn && (await this.look(base)).tree === standIn ? null : frozen.what;
    if (onlyLitter) await this.removeNewFiles(base, tree, what);
    else {
      const files = await this.rollBack(base, tree, what, () => flag && writeFileSync(flag, ''));
      this.worktree.lease.thawed = files && { path: this.git.folder, files, atMs: performance.now() };
    }
    rmSync(this.frozenPath);
  }

  /** Stands in for a record that a power cut damaged: the files were to stay as they were last checked. */
  private async refrozen(): Promise<Frozen> {
    const { task, pin } = this.owner;
    const base = task?.base ?? (await this.git.idOf(`refs/heads/${this.worktree.branch}`));
    // A commit may have landed, and what the person marked as done may never have been checked.
    const onlyLitter = task?.isCommitting;
    const checked = onlyLitter ? await writeTree(this.git) : task && ((await pinnedTree(this.git, pin)) ?? task.tree);
    const tree = checked ?? (await this.git.treeOf(base));
    return { base, tree, what: 'what had changed since the last check', flag: null, onlyLitter };
  }

  /** Removes the files that are new since the tree and not staged. HEAD and every other change stay. */
  private async removeNewFiles(base: string, tree: string, what: string | null): Promise<void> {
    const untracked = new Set(await listFiles(this.git, 'new', [], RAW));
    if (untracked.size === 0) return;
    const look = await this.look(base);
    const changes = await changesBetween(this.git, tree, look.tree);
    const made = changes.filter(({ path, before }) => isAbsent(before) && untracked.has(path));
    if (made.length === 0) return;
    await this.saveUndone(
      base,
      look,
      what,
      made.map(({ path }) => readablePath(path)),
    );
    const swept = await editTree(
      this.git,
      look.tree,
      made.map(({ path, before }) => ({ path, ...before })),
    );
    await this.restore(await withSetup(this.git, swept, this.setup), look.whole, look.nested);
  }

  /** Makes the worktree hold a tree on top of the base. `what` names the undone part for the history. Returns the look, if it held that already. */
  async rollBack(base: string, tree: string, what: string | null, onDifference = () => {}): Promise<Look | null> {
    const look = await this.look(base);
    const dirty = (await dirtySubmodules(this.git)).filter((path) => !this.setup.dirty.includes(path));
    const undone = (await changesBetween(this.git, tree, look.tree)).map(({ path }) => readablePath(path));
    const paths = [...new Set([...undone, ...look.nested, ...dirty])];
    if (paths.length === 0 && isSettled(look.head, base)) return look;
    if (paths.length > 0) onDifference();
    await this.saveUndone(base, look, what, paths);
    await settleHead(this.git, look.head, this.worktree.branch, base, tree);
    await this.restore(await withSetup(this.git, tree, this.setup), look.whole, []);
    for (const path of await resetSubmodules(this.git, tree, dirty)) {
      this.worktree.note(
        `What the submodule ${path} held is under refs/klique/saved/ in ${join(this.git.folder, path)}.`,
      );
    }
    return null;
  }

  /** Makes the worktree hold exactly this commit, and returns its tree. */
  async clean(commit: string): Promise<string> {
    const tree = await this.git.treeOf(commit);
    await this.rollBack(commit, tree, 'what was left in the worktree');
    return tree;
  }

  /** Moves the branch and the files together. After a crash between the two, the next `open` finishes it. */
  async moveTo(from: string, to: string): Promise<void> {
    await this.clean(from);
    outdateSetup(this.git.folder);
    this.freeze({ base: to, tree: await this.git.treeOf(to), what: null, flag: null });
    await moveBranch(this.git, this.worktree.branch, to, from, 'klique: sync');
    await this.thaw();
  }

  /** Puts the branch on a base and a tree in the files, in place of `expected`. Anything else that is there is saved. */
  async place(base: string, tree: string, expected: string | null): Promise<void> {
    const old = (await this.git.resolve('HEAD')) ?? base;
    const look = await this.look(old);
    const isAsExpected = look.tree === tree || look.tree === (expected ?? (await this.git.resolve(`${old}^{tree}`)));
    if (!isAsExpected) await this.saveUndone(old, look, 'what was left in the worktree', ['its files']);
    // A slot takes in other tasks' work all the time, and set-up may take minutes.
    if (look.tree !== tree && (await differInDependencies(this.git, look.tree, tree))) outdateSetup(this.git.folder);
    await settleHead(this.git, look.head, this.worktree.branch, base, tree);
    const whole = await withSetup(this.git, tree, this.setup);
    if (whole !== look.whole) await this.restore(whole, look.whole, []);
    await resetSubmodules(this.git, tree, []);
  }

  /** Returns the id that `klique recover` takes. */
  save(base: string, { head, tree }: Pick<Look, 'head' | 'tree'>, what: string): Promise<string> {
    const name = `${this.worktree.owner}/${basename(this.worktree.folder)}`;
    const parents = [base, ...[head.commit, head.tip].filter((commit) => commit !== null)];
    return saveWork(this.git, { name, reason: `${this.owner.title} — ${what}`, tree, parents });
  }

  /** Puts a task's work back on its old base and leaves the branch alone. `settle` then brings the two together. */
  async detachAt(base: string, tree: string): Promise<void> {
    const { whole } = await takeSnapshot(this.git);
    await detachHead(this.git, base);
    await stageTree(this.git, tree);
    await this.restore(await withSetup(this.git, tree, this.setup), whole, []);
  }

  private async saveUndone(base: string, look: Look, what: string | null, paths: readonly string[]): Promise<void> {
    if (!what && isSettled(look.head, base)) return;
    const id = await this.save(base, look, what ?? 'commits that were never checked');
    const subject = what && paths.length > 0 ? `${what} (${someOf(paths, 3)})` : 'a move of HEAD';
    this.note(`saved and undid ${subject}. To get it back: klique recover ${id}`);
  }

  private async restore(target: string, saved: string, keep: readonly string[]): Promise<void> {
    const aside = join(this.worktree.folder, `moved-aside-${Date.now()}`);
    if (await restoreFiles(this.git, { target, saved, keep: [...this.setup.nested, ...keep], aside })) {
      this.note(`files that no git ref can hold were moved to ${aside}`);
    }
    for (const folder of this.setup.empty) makeWithin(this.git.folder, folder);
  }

  private get frozenPath(): string {
    return frozenPathOf(this.git.folder);
  }
}
