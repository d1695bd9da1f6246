import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { changesBetween, readablePath } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { type Head, isSettled, readHead, settleHead, withWorkLeftBehind } from '../../git/head.ts';
import { findObstacles } from '../../git/obstacles.ts';
import { scratchFolderOf } from '../../git/private-index.ts';
import { pinTree, saveWork } from '../../git/saved.ts';
import type { SetupMark } from '../../git/setup-mark.ts';
import { restoreFiles, takeSnapshot, withoutSetup, withSetup } from '../../git/snapshot.ts';
import { dirtySubmodules, resetSubmodules } from '../../git/submodules.ts';
import { dropFile, readIfPresent } from '../../shell/files.ts';
import { shortId, someOf } from '../../text/words.ts';
import type { TaskSnapshot } from '../../workflow/state.ts';
import { nameOf } from '../../workflow/wording.ts';
import { markOf, type Op, worktreeGit } from './op.ts';
import { stopAgent } from './stop-agent.ts';
import { ensureWorktree } from './worktree.ts';

const MAX_LISTED_FILES = 30;

const frozenSchema = z.object({
  base: z.string(),
  tree: z.string(),
  /** Such as "what the checks left behind". */
  what: z.string(),
  /** A file to make when there was something to undo. */
  flag: z.string().nullable(),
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

/** A task's worktree while no agent is at work in it. Nothing here resets anything that it has not saved. */
export class Workspace {
  readonly git: Git;

  private constructor(
    private readonly op: Op,
    readonly setup: SetupMark,
  ) {
    this.git = worktreeGit(op);
  }

  /** Ends the task's agent, and finishes whatever an interrupted op left to do. */
  static async open(op: Op): Promise<Workspace> {
    await stopAgent(op);
    const { setup, isNew } = await ensureWorktree(op);
    const workspace = new Workspace(op, setup);
    const { base, snapshot } = op.task.work;
    if (isNew && base) {
      op.note(`Task ${op.task.address}: its worktree had been deleted, and is made again as it was last checked.`);
      if (snapshot) await workspace.rollBack(base, snapshot.tree, null);
    }
    await workspace.thaw();
    return workspace;
  }

  async look(base: string): Promise<Look> {
    const [head, { whole, nested }] = await Promise.all([readHead(this.git, this.op.branch), takeSnapshot(this.git)]);
    const tree = await withoutSetup(this.git, whole, base, this.setup);
    return { head, whole, tree, nested: nested.filter((path) => !this.setup.nested.includes(path)) };
  }

  /** Folds in the commits that an agent made, and puts a moved HEAD right. A merge is left alone unless forced. */
  async settle(base: string, force = false): Promise<Look> {
    const look = await this.look(base);
    const { head } = look;
    if (isSettled(head, base) || (head.unfinished && !force)) return look;
    const id = await this.save(base, look, 'the worktree as it was before its commits were folded in');
    const whole = await withWorkLeftBehind(this.git, head, base, look.whole);
    if (whole !== look.whole) await this.restore(whole, look.whole, look.nested);
    await settleHead(this.git, head, this.op.branch, base, await withoutSetup(this.git, whole, base, this.setup));
    const found = head.isOnBranch ? 'commits were made on' : 'HEAD had left';
    this.op.note(
      `Task ${this.op.task.address}: ${found} ${this.op.branch}. klique put that right and kept the work (saved as ${id}).`,
    );
    return this.look(base);
  }

  /** The task's change, and whatever keeps it from being checked. */
  async inspect(base: string): Promise<{ snapshot: TaskSnapshot; obstacles: string[] }> {
    const { head, tree, nested } = await this.settle(base);
    const [changes] = await Promise.all([
      changesBetween(this.git, base, tree),
      pinTree(this.git, markOf(this.op), tree),
    ]);
    const findings = { changes, nested, unfinished: head.unfinished, dirtyBefore: this.setup.dirty };
    const files = changes.slice(0, MAX_LISTED_FILES).map(({ path }) => readablePath(path));
    return {
      snapshot: { tree, files, file_count: changes.length },
      obstacles: await findObstacles(this.git, findings),
    };
  }

  /** From now until `thaw`, no change counts. It is on disk, so it also holds for an op that a crash cuts short. */
  freeze(frozen: Frozen): void {
    dropFile(this.frozenPath, JSON.stringify(frozen));
  }

  private async thaw(): Promise<void> {
    const text = readIfPresent(this.frozenPath);
    if (!text) return;
    const { base, tree, what, flag } = frozenSchema.parse(JSON.parse(text));
    await this.rollBack(base, tree, what, () => flag && writeFileSync(flag, ''));
    rmSync(this.frozenPath);
  }

  /** Makes the worktree hold a tree on top of the base. `what` names the undone part for the history. */
  async rollBack(base: string, tree: string, what: string | null, onDifference = () => {}): Promise<void> {
    const look = await this.look(base);
    const dirty = (await dirtySubmodules(this.git)).filter((path) => !this.setup.dirty.includes(path));
    const undone = (await changesBetween(this.git, tree, look.tree)).map(({ path }) => readablePath(path));
    const paths = [...new Set([...undone, ...look.nested, ...dirty])];
    if (paths.length === 0 && isSettled(look.head, base)) return;
    if (paths.length > 0) onDifference();
    if (what) {
      const id = await this.save(base, look, what);
      const subject = paths.length > 0 ? `${what} (${someOf(paths, 3)})` : 'a move of HEAD';
      this.op.note(`Task ${this.op.task.address}: saved and undid ${subject}. To get it back: klique recover ${id}`);
    }
    await settleHead(this.git, look.head, this.op.branch, base, tree);
    await this.restore(await withSetup(this.git, tree, this.setup), look.whole, []);
    for (const path of await resetSubmodules(this.git, tree, dirty)) {
      this.op.note(`What the submodule ${path} held is under refs/klique/saved/ in ${join(this.git.folder, path)}.`);
    }
  }

  /** Returns the id that `klique recover` takes. */
  async save(base: string, { head, tree }: Look, what: string): Promise<string> {
    const { run, task, folder } = this.op;
    const parents = [base, ...[head.commit, head.tip].filter((commit) => commit !== null)];
    const name = `${run.id}/${basename(folder)}`;
    return shortId(await saveWork(this.git, { name, reason: `${nameOf(task)} — ${what}`, tree, parents }));
  }

  private async restore(target: string, saved: string, keep: readonly string[]): Promise<void> {
    const aside = join(this.op.folder, `moved-aside-${Date.now()}`);
    if (await restoreFiles(this.git, { target, saved, keep: [...this.setup.nested, ...keep], aside })) {
      this.op.note(`Task ${this.op.task.address}: files that no git ref can hold were moved to ${aside}`);
    }
  }

  private get frozenPath(): string {
    return join(scratchFolderOf(this.git.folder), 'frozen.json');
  }
}
