import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { looksLikeBuild } from '../../../inspection/check-steps.ts';
import type { TestChange, Versions } from '../../../inspection/test-change.ts';
import type { Outcome } from '../../../inspection/test-facts.ts';
import { splitterOf } from '../../../inspection/test-parts.ts';
import { keepTestRun, keptTestRun } from '../../../store/test-runs.ts';
import { statsOf } from '../../../system/folders.ts';
import { type Change, GITLINK_MODE, isAbsent, readablePath } from '../../../system/git/diff/diff.ts';
import { filterIgnored } from '../../../system/git/files.ts';
import { isDependencyFile } from '../../../system/git/trees/dependency-files.ts';
import { writeBlob } from '../../../system/git/trees/objects.ts';
import { editTree } from '../../../system/git/trees/private-index.ts';
import { beginWatch, type TaskOp, taskTag } from '../../loop/op.ts';
import { openWorkspace } from '../open-workspace.ts';
import { runCheck } from './run-check.ts';
import type { Checked, Files } from './run-checks.ts';

// Runs a check on a tree that has the base's code, the base's tests, or both. It does so in the task's own worktree,
// where all that the check needs is installed.

export const MIXES = {
  oldTests: { code: 'after', tests: 'before', purpose: "with the base's tests" },
  oldCode: { code: 'before', tests: 'after', purpose: "on the base's code" },
  base: { code: 'before', tests: 'before', purpose: 'on the base' },
} as const;
type Mix = keyof typeof MIXES;

/** With the base's rules, git would take what is installed or built for work, and a swap would move it away. */
const GIT_RULES = /(?:^|\/)\.git(?:ignore|attributes|modules)$/;

export class MixedTrees {
  private readonly trees = new Map<Mix, string>();
  private runs = 0;

  constructor(
    private readonly op: TaskOp,
    private readonly task: Files & { changes: readonly Change[]; sorted: TestChange; read: Versions },
    private readonly checks: readonly Checked[],
  ) {}

  /** With `isRepeat`, a result that is on record does not count. */
  async run(mix: Mix, check: Checked, isRepeat = false): Promise<Outcome> {
    const { op, task } = this;
    const { command } = check.result;
    const tree = this.trees.get(mix) ?? (await this.make(mix));
    this.trees.set(mix, tree);
    if (tree === task.tree) return check.outcome;
    const kept = !isRepeat && keptTestRun(op.home, op.run, tree, command);
    if (kept) return kept;
    const builds = this.checks
      .slice(0, this.checks.indexOf(check))
      .filter(({ result }) => looksLikeBuild(result.command));
    const workspace = await openWorkspace(op);
    op.worktree.abort.throwIfAborted();
    const what = 'what the checks left behind';
    await this.withNewTimes(() => workspace.swapIn(task.base, task.tree, tree, what));
    await beginWatch(op);
    const outcome = await this.runAll([...builds, check], MIXES[mix].purpose);
    const restored = await this.withNewTimes(() => openWorkspace(op));
    if (builds.length > 0) {
      // What git ignores is still built from the mixed tree.
      restored.freeze({ base: task.base, tree: task.tree, what, flag: null });
      await beginWatch(op);
      await this.runAll(builds, 'again');
      await openWorkspace(op);
    }
    keepTestRun(op.home, op.run, tree, command, outcome);
    return outcome;
  }

  private async runAll(checks: readonly Checked[], purpose: string): Promise<Outcome> {
    let outcome: Outcome = { passed: true, results: null };
    for (const { result, ms } of checks) {
      // New tests may hang on old code. Half an hour's wait would show no more than this does.
      const options = { name: `mixed-${++this.runs}`, purpose, timeoutMs: 60_000 + 5 * ms };
      if (outcome.passed) outcome = await runCheck(this.op, result.command, options);
    }
    await this.op.worktree.runner.endAll(taskTag(this.op));
    return outcome;
  }

  private async make(mix: Mix): Promise<string> {
    const { git, path: worktree } = this.op.worktree;
    const { changes, sorted, read, tree } = this.task;
    const deleted = changes.filter(({ after }) => isAbsent(after)).map(({ path }) => readablePath(path));
    // A file that git ignores now would be overwritten by its old version, and not be brought back.
    const taken = new Set([
      ...deleted.filter((path) => statsOf(join(worktree, path))),
      ...(deleted.length > 0 ? await filterIgnored(git, deleted) : []),
    ]);
    const edits = [];
    for (const change of changes) {
      const path = readablePath(change.path);
      if (GIT_RULES.test(path) || taken.has(path)) continue;
      if ([change.before, change.after].some(({ mode }) => mode === GITLINK_MODE)) continue;
      // What is installed goes with the task's manifests, and a package manager may act on older ones.
      const code = isDependencyFile(path) ? 'after' : MIXES[mix].code;
      const tests = sorted.extended.has(path) && mix === 'oldTests' ? 'after' : MIXES[mix].tests;
      const splitter = sorted.paths.has(path) && code !== tests && splitterOf(path);
      const source = splitter ? await read[code](path) : null;
      if (splitter && source !== null) {
        const text = splitter.join(source, (await read[tests](path)) ?? '');
        edits.push({ path: change.path, mode: change[code].mode, object: await writeBlob(git, text) });
      } else if ((sorted.paths.has(path) && !splitter ? tests : code) === 'before')
        edits.push({ path: change.path, ...change.before });
    }
    return editTree(git, tree, edits);
  }

  /** Python takes a file for unchanged if its size and the second of its time are. A swap must not leave both so. */
  private async withNewTimes<T>(swap: () => Promise<T>): Promise<T> {
    const paths = this.task.changes.map(({ path }) => join(this.op.worktree.path, readablePath(path)));
    const look = () => paths.map((path) => statsOf(path));
    const before = look();
    const result = await swap();
    const alike = look().flatMap((now, index) => {
      const old = before[index];
      const isAlike =
        now?.isFile() && old?.size === now.size && Math.floor(old.mtimeMs / 1000) === Math.floor(now.mtimeMs / 1000);
      return isAlike && old.mtimeMs !== now?.mtimeMs ? (paths[index] ?? []) : [];
    });
    if (alike.length > 0) await sleep(1010 - (Date.now() % 1000));
    for (const path of alike) utimesSync(path, new Date(), new Date());
    return result;
  }
}
