import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readIfPresent, readStored, writeAtomic } from '../../system/files.ts';
import { foldersIn } from '../../system/folders.ts';
import { changesBetween, isAbsent, RAW, readablePath } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { type Head, hasConflicts, isSettled, readHead, settleHead, withWorkLeftBehind } from '../../system/git/head.ts';
import { holdObjects, pinnedTree, pinTree, saveWork } from '../../system/git/saved.ts';
import { dirtySubmodules, resetSubmodules } from '../../system/git/submodules.ts';
import { differInDependencies } from '../../system/git/trees/dependency-files.ts';
import { beforeReplay } from '../../system/git/trees/dropped-edits.ts';
import { editTree, scratchFolderOf, stageTree } from '../../system/git/trees/private-index.ts';
import { restoreFiles } from '../../system/git/trees/restore.ts';
import { withoutSetup, withSetup } from '../../system/git/trees/setup-trees.ts';
import { type Snapshot, takeSnapshot } from '../../system/git/trees/snapshot.ts';
import type { Pane } from '../../system/tmux/session.ts';
import { shortId, someOf } from '../../text/words.ts';
import type { TaskSnapshot } from '../../workflow/state.ts';
import { nameOf } from '../../workflow/wording.ts';
import { worktreeGit } from '../../worktree/context.ts';
import { findObstacles } from '../../worktree/obstacles.ts';
import { outdateSetup, type SetupRecord, writeSetup } from '../../worktree/setup/record.ts';
import { ensureWorktree } from '../../worktree/setup/setup.ts';
import { BranchMoved, followMove, stopExpectingCommits, wasMovedByPerson } from '../branches/moved-branch.ts';
import { type Op, subjectOf, taskTag } from '../loop/op.ts';
import { stopAgent } from './agent/stop-agent.ts';
import { claimBranch, setUpOf } from './worktree.ts';

const MAX_LISTED_FILES = 30;

const frozenSchema = z.object({
  base: z.string(),
  tree: z.string(),
  /** Such as "what the checks left behind". Null when the files hold nothing worth saving. */
  what: z.string().nullable(),
  /** A file to make when there was something to undo. */
  flag: z.string().nullable(),
  /** Commit hooks may edit and commit. Only the new files that they do not stage are undone. */
  onlyLitter: z.boolean().optional(),
});
type Frozen = z.infer<typeof frozenSchema>;

export interface Look {
  head: Head;
  /** What would be committed, and the same with set-up's files. */
  tree: string;
  whole: string;
  /** Nested repositories that set-up did not make. */
  nested: string[];
}

/** A delivery's worktree while no agent is at work in it. Nothing here resets anything that it has not saved. */
export class Workspace {
  readonly git: Git;
  /** The files, when a thaw has found nothing to undo. */
  private unchanged: Snapshot | null = null;
  /** Stands in for the next snapshot. */
  private known: Snapshot | null = null;

  private constructor(
    private readonly op: Op,
    readonly setup: SetupRecord,
  ) {
    this.git = worktreeGit(op).holding(op);
  }

  /** Ends the task's agent, and finishes whatever an interrupted op left to do. */
  static async open(op: Op, seen?: Pane | null): Promise<Workspace> {
    await stopAgent(op, seen);
    const { setup, isNew } = await ensureWorktree(op, setUpOf(op));
    const workspace = new Workspace(op, setup);
    const { git } = workspace;
    const { base, snapshot, replayed } = op.task?.work ?? {};
    const head = await readHead(git, op.branch);
    // Off the branch, this worktree does not keep anybody else from checking it out.
    if (!head.isOnBranch) await claimBranch(op, git);
    const hasMoved = !existsSync(workspace.frozenPath) && (await wasMovedByPerson(op, git, head.tip));
    if (isNew && base) {
      op.note(`${subjectOf(op)}: its worktree had been deleted, and is made again as it was last checked.`);
      const tree = await workspace.lastTree(base, head, snapshot?.tree);
      if (tree && hasMoved) await workspace.detachAt(base, tree);
      else if (tree) workspace.freeze({ base, tree, what: null, flag: null });
    }
    // After the freeze, so that a crash cannot leave a worktree that looks ready and lacks the work.
    if (isNew) writeSetup(git.folder, setup);
    if (hasMoved && head.tip) throw new BranchMoved(head.tip, await followMove(op, git, head.tip));
    if (isNew || existsSync(workspace.frozenPath)) op.lease.takeFiles();
    await workspace.thaw();
    const mark = `${op.key} ${replayed?.op}`;
    if (base && replayed && readIfPresent(workspace.replayedPath) !== mark) {
      op.lease.takeFiles();
      workspace.unchanged = null;
      // The mark is not synced. An agent's start shows as well that the replay is in the files, with its work on top.
      if (!isNew && !hasAgentStartedSince(op, replayed.op)) await workspace.place(base, replayed.tree, replayed.from);
      writeAtomic(workspace.replayedPath, mark);
    }
    return workspace;
  }

  /** Right after `open`, as an op's last act: spares the next op a snapshot of the same files. */
  leaveFiles(): void {
    if (this.unchanged) this.op.lease.leaveFiles(this.unchanged);
  }

  /** Spares the next look its snapshot. Nothing may have touched the files since this one was taken. */
  assume(files: Snapshot | null): this {
    this.known = files;
    return this;
  }

  async look(base: string): Promise<Look> {
    const snapshot = this.known ? Promise.resolve(this.known) : takeSnapshot(this.git);
    this.known = null;
    const [head, { whole, nested }] = await both(readHead(this.git, this.op.branch), snapshot);
    const tree = await withoutSetup(this.git, whole, base, this.setup);
    return { head, whole, tree, nested: nested.filter((path) => !this.setup.nested.includes(path)) };
  }

  /** Folds in the commits that an agent made, and puts a moved HEAD right. A conflict is left alone unless forced. */
  async settle(base: string, force = false): Promise<Look> {
    const look = await this.look(base);
    const { head } = look;
    if (isSettled(head, base)) stopExpectingCommits(this.op);
    if (isSettled(head, base) || (!force && (head.unfinished || (await hasConflicts(this.git))))) return look;
    const id = await this.save(base, look, 'the worktree as it was before its commits were folded in');
    const whole = await withWorkLeftBehind(this.git, head, base, look.whole);
    if (whole !== look.whole) await this.restore(whole, look.whole, look.nested);
    await settleHead(this.git, head, this.op.branch, base, await withoutSetup(this.git, whole, base, this.setup));
    stopExpectingCommits(this.op);
    const found = !head.isOnBranch ? 'HEAD had left' : head.tip ? 'commits were made on' : 'somebody had deleted';
    this.op.note(
      `${subjectOf(this.op)}: ${found} ${this.op.branch}. klique put that right and kept the work (saved as ${id}).`,
    );
    return this.look(base);
  }

  /** The task's change, and whatever keeps it from being checked. `own` are the files in which klique keeps progress. */
  async inspect(base: string, own: readonly string[]) {
    const { head, tree, nested } = await this.settle(base);
    // Reviews, and tasks that run ahead, still name the last snapshot once this one has its pin.
    await holdObjects(this.git, taskTag(this.op), [base, this.op.task?.work.snapshot?.tree]);
    const [changes] = await Promise.all([
      changesBetween(this.git, base, tree),
      pinTree(this.git, taskTag(this.op), tree),
    ]);
    const findings = {
      changes,
      nested,
      unfinished: head.unfinished,
      dirtyBefore: this.setup.dirty,
      tree,
      base,
      replayed: this.op.task?.work.replayed ?? null,
      replayPin: beforeReplay(taskTag(this.op)),
    };
    const paths = changes.map(({ path }) => readablePath(path)).filter((path) => !own.includes(path));
    const digest = createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 24);
    return {
      snapshot: {
        tree,
        digest,
        files: paths.slice(0, MAX_LISTED_FILES),
        file_count: paths.length,
      } satisfies TaskSnapshot,
      changes,
      obstacles: await findObstacles(this.git, findings),
    };
  }

  /** From now until `thaw`, no change counts. It is on disk, so it also holds for an op that a crash cuts short. */
  freeze(frozen: Frozen): void {
    writeAtomic(this.frozenPath, JSON.stringify(frozen));
  }

  async thaw(): Promise<void> {
    if (!existsSync(this.frozenPath)) return;
    const { base, tree, what, flag, onlyLitter } = readStored(this.frozenPath, frozenSchema) ?? (await this.refrozen());
    if (onlyLitter) await this.sweep(base, tree, what);
    else await this.rollBack(base, tree, what, () => flag && writeFileSync(flag, ''));
    rmSync(this.frozenPath);
  }

  /** In place of a record that a power cut damaged: the files were to stay as they were last checked. */
  private async refrozen(): Promise<Frozen> {
    const { work } = this.op.task ?? {};
    const base = work?.base ?? (await this.git.run(['rev-parse', `refs/heads/${this.op.branch}`]));
    // A commit may have landed, and what the person marked as done may never have been checked.
    const onlyLitter = work?.step.kind === 'commit';
    const checked = onlyLitter
      ? await this.git.run(['write-tree'])
      : work && ((await pinnedTree(this.git, taskTag(this.op))) ?? work.snapshot?.tree);
    const tree = checked ?? (await this.git.run(['rev-parse', `${base}^{tree}`]));
    return { base, tree, what: 'what had changed since the last check', flag: null, onlyLitter };
  }

  /** Removes the files that are new since the tree and not staged. HEAD and every other change stay. */
  private async sweep(base: string, tree: string, what: string | null): Promise<void> {
    const untracked = new Set(await this.git.list(['ls-files', '--others', '--exclude-standard', '-z'], RAW));
    if (untracked.size === 0) return;
    const look = await this.look(base);
    const changes = await changesBetween(this.git, tree, look.tree);
    const litter = changes.filter(({ path, before }) => isAbsent(before) && untracked.has(path));
    if (litter.length === 0) return;
    await this.saveUndone(
      base,
      look,
      what,
      litter.map(({ path }) => readablePath(path)),
    );
    const swept = await editTree(
      this.git,
      look.tree,
      litter.map(({ path, before }) => ({ path, ...before })),
    );
    await this.restore(await withSetup(this.git, swept, this.setup), look.whole, look.nested);
  }

  /** Makes the worktree hold a tree on top of the base. `what` names the undone part for the history. */
  async rollBack(base: string, tree: string, what: string | null, onDifference = () => {}): Promise<void> {
    const look = await this.look(base);
    const dirty = (await dirtySubmodules(this.git)).filter((path) => !this.setup.dirty.includes(path));
    const undone = (await changesBetween(this.git, tree, look.tree)).map(({ path }) => readablePath(path));
    const paths = [...new Set([...undone, ...look.nested, ...dirty])];
    this.unchanged = paths.length === 0 && isSettled(look.head, base) ? look : null;
    if (this.unchanged) return;
    if (paths.length > 0) onDifference();
    await this.saveUndone(base, look, what, paths);
    await settleHead(this.git, look.head, this.op.branch, base, tree);
    await this.restore(await withSetup(this.git, tree, this.setup), look.whole, []);
    for (const path of await resetSubmodules(this.git, tree, dirty)) {
      this.op.note(`What the submodule ${path} held is under refs/klique/saved/ in ${join(this.git.folder, path)}.`);
    }
  }

  /** Makes the worktree hold exactly this commit, and returns its tree. */
  async clean(commit: string): Promise<string> {
    const tree = await this.git.run(['rev-parse', `${commit}^{tree}`]);
    await this.rollBack(commit, tree, 'what was left in the worktree');
    return tree;
  }

  /** Moves the branch and the files together. After a crash between the two, the next `open` finishes it. */
  async moveTo(from: string, to: string): Promise<void> {
    await this.clean(from);
    outdateSetup(this.git.folder);
    this.freeze({ base: to, tree: await this.git.run(['rev-parse', `${to}^{tree}`]), what: null, flag: null });
    await this.git.run(['update-ref', '-m', 'klique: sync', `refs/heads/${this.op.branch}`, to, from]);
    await this.thaw();
  }

  /** Puts the branch on a base and a tree in the files, in place of `expected`. Anything else that is there is saved. */
  async place(base: string, tree: string, expected: string | null): Promise<void> {
    const old = (await this.git.resolve('HEAD')) ?? base;
    const look = await this.look(old);
    const isAsExpected = look.tree === tree || look.tree === (expected ?? (await this.git.resolve(`${old}^{tree}`)));
    if (!isAsExpected) await this.saveUndone(old, look, 'what was left in the worktree', ['its files']);
    // A slot takes in other tasks' work all the time, and set-up may take minutes.
    if (await differInDependencies(this.git, look.tree, tree)) outdateSetup(this.git.folder);
    await settleHead(this.git, look.head, this.op.branch, base, tree);
    const whole = await withSetup(this.git, tree, this.setup);
    if (whole !== look.whole) await this.restore(whole, look.whole, []);
    await resetSubmodules(this.git, tree, []);
  }

  /** Returns the id that `klique recover` takes. */
  async save(base: string, { head, tree }: Pick<Look, 'head' | 'tree'>, what: string): Promise<string> {
    const { run, task, folder } = this.op;
    const parents = [base, ...[head.commit, head.tip].filter((commit) => commit !== null)];
    const name = `${run.id}/${basename(folder)}`;
    return shortId(
      await saveWork(this.git, {
        name,
        reason: `${task ? nameOf(task) : subjectOf(this.op)} — ${what}`,
        tree,
        parents,
      }),
    );
  }

  /** What a new worktree is to hold. Work whose checks never ended is in no state, and only its pin has it. */
  private async lastTree(base: string, head: Head, named: string | undefined): Promise<string | undefined> {
    // A new clone in the same place has none of the work.
    const checked = (named && (await this.git.resolve(`${named}^{tree}`))) || undefined;
    if (named && !checked) this.op.note(`${subjectOf(this.op)}: the repository no longer has that work.`);
    const tree = await pinnedTree(this.git, taskTag(this.op));
    if (!tree || tree === checked) return checked;
    if (this.op.task?.work.step.kind === 'check') return tree;
    // It may be a replay's, for another base. The next check would pin another tree over it.
    const id = await this.save(base, { head, tree }, 'its work when its worktree was deleted');
    this.op.note(`${subjectOf(this.op)}: the work that was being checked then is saved: klique recover ${id}`);
    return checked;
  }

  /** Puts a task's work back on its old base and leaves the branch alone. `settle` then brings the two together. */
  private async detachAt(base: string, tree: string): Promise<void> {
    const { whole } = await takeSnapshot(this.git);
    await this.git.run(['update-ref', '--no-deref', 'HEAD', base]);
    await stageTree(this.git, tree);
    await this.restore(await withSetup(this.git, tree, this.setup), whole, []);
  }

  private async saveUndone(base: string, look: Look, what: string | null, paths: readonly string[]): Promise<void> {
    if (!what && isSettled(look.head, base)) return;
    const id = await this.save(base, look, what ?? 'commits that were never checked');
    const subject = what && paths.length > 0 ? `${what} (${someOf(paths, 3)})` : 'a move of HEAD';
    this.op.note(`${subjectOf(this.op)}: saved and undid ${subject}. To get it back: klique recover ${id}`);
  }

  private async restore(target: string, saved: string, keep: readonly string[]): Promise<void> {
    const aside = join(this.op.folder, `moved-aside-${Date.now()}`);
    if (await restoreFiles(this.git, { target, saved, keep: [...this.setup.nested, ...keep], aside })) {
      this.op.note(`${subjectOf(this.op)}: files that no git ref can hold were moved to ${aside}`);
    }
    for (const folder of this.setup.empty.map((path) => resolve(this.git.folder, path))) {
      if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
    }
  }

  private get replayedPath(): string {
    return join(scratchFolderOf(this.git.folder), 'replayed');
  }

  private get frozenPath(): string {
    return join(scratchFolderOf(this.git.folder), 'frozen.json');
  }
}

function hasAgentStartedSince({ folder }: Op, op: number): boolean {
  const isLater = (attempt: string) => Number.parseInt(basename(attempt), 10) > op;
  return foldersIn(dirname(folder)).some((attempt) => isLater(attempt) && existsSync(join(attempt, 'started')));
}

/** Fails only when both have ended, so that no git command starts after the op has closed its lock. */
async function both<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}
