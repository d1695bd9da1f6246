import { outsideSigns, protectedSigns } from '../../../inspection/path-signs.ts';
import { Request } from '../../../inspection/request.ts';
import { codeNamesOf, sortChange, type TestChange, type Versions } from '../../../inspection/test-change.ts';
import { weakenedSigns } from '../../../inspection/test-signs.ts';
import { addFailedTests } from '../../../store/test-runs.ts';
import {
  type Change,
  changesBetween,
  digestOf,
  GITLINK_MODE,
  isAbsent,
  readablePath,
} from '../../../system/git/diff/diff.ts';
import { sizesOf } from '../../../system/git/diff/patch.ts';
import { readBlob } from '../../../system/git/trees/objects.ts';
import type { Result } from '../../../workflow/events.ts';
import type { CheckResult, Sign } from '../../../workflow/state.ts';
import { alertsFrom, inspectionSettings, stopping } from '../../../workflow/task/alerts.ts';
import { checksOf } from '../../../workflow/task/checks.ts';
import { secretsInCommits } from '../../delivery/secret-guard.ts';
import { agreedTextOf, baseOfTask, planTaskOf, type TaskOp } from '../../loop/op.ts';
import { progressFilesOf } from '../tracker-progress.ts';
import { idOf } from './artefact-signs.ts';
import { checkSigns, withComparison } from './check-signs.ts';
import { fileSigns } from './file-signs.ts';
import { MixedTrees } from './mixed-trees.ts';
import type { Checked } from './run-checks.ts';
import { knownRuns, runMixes } from './test-runs.ts';

// Gathers what klique can see in a task's change with no model.

/** A larger file is compared by its id alone. */
const MAX_READ_BYTES = 2 ** 20;

/** `mayRun`: nothing else sends the task back, so further runs of its tests are worth their time. */
export async function inspectChange(
  op: TaskOp,
  { tree, changes: all }: { tree: string; changes: readonly Change[] },
  checks: readonly Checked[],
  mayRun: boolean,
): Promise<{ signs: Sign[]; checks: CheckResult[] }> {
  const { home, run, task } = op;
  const progress = progressFilesOf(op);
  const changes = all.filter(({ path }) => !progress.includes(readablePath(path)));
  const paths = changes.map(({ path }) => readablePath(path));
  const added = changes.filter(({ before }) => isAbsent(before)).map(({ path }) => readablePath(path));
  const commands = checksOf(run, task).map(({ command }) => command);
  const request = requestOf(op);
  const read = versionsOf(op, changes);
  const sorted = await sortChange(paths, commands, read);
  const known = await knownRuns(op, checks);
  const passed = known.filter(({ now }) => now.passed);
  // What the new tests prove was seen before a replay that left the change as it was.
  const { passed_on: before, snapshot } = task.work;
  const isProofKnown =
    before?.digest === digestOf(all) && before.tree !== tree && snapshot?.inspected_with === inspectionSettings(run);
  if (mayRun && changes.length > 0) {
    const trees = new MixedTrees(op, { base: baseOfTask(op), tree, changes, sorted, read }, checks);
    await runMixes(op, passed, isProofKnown ? { ...sorted, hasNewTests: false } : sorted, added, trees);
  }
  const failing = checks.flatMap(
    ({ outcome }) => outcome.results?.tests?.filter(({ status }) => status === 'failed') ?? [],
  );
  const earlier = addFailedTests(home, run, task, failing);
  const runs = mayRun ? passed : [];
  const failedBefore = runs.length > 0 && runs.length === checks.length ? earlier : [];
  const code = runs.some(({ oldTests }) => oldTests?.passed === false) ? await codeNamesOf(paths, read) : null;
  const mended = failedBefore.length > 0 ? await changedForChecks(op, tree) : [];
  const files = changes.map(({ path, after }) => ({ path: readablePath(path), version: after.object }));
  const others = [
    ...protectedSigns(files, run.settings.protected_paths, request),
    ...weakenedSigns({ change: sorted, runs, failedBefore, mended, request, code }),
    ...checkSigns(op, runs, sorted, request, added),
    ...outsideSigns(paths, request, (path) => textIn(sorted, path)),
  ];
  // An id may quote a script that holds a secret, or name thousands of files.
  const signs = [...(await fileSigns(op, all, request)), ...others.map((sign) => ({ ...sign, id: idOf(sign.id) }))];
  if (run.review) {
    const inCommits = await secretsInCommits(
      op,
      { tip: run.review.commit, not: [baseOfTask(op)] },
      new Set(signs.map(({ id }) => id)),
    );
    signs.push(...inCommits);
  }
  if (isProofKnown && !signs.some(isUnproven)) signs.push(...task.alerts.filter(isUnproven));
  return { signs, checks: known.map(withComparison) };
}

/** The result to give, in place of a commit, when files that the person has let through hold alerts that are news. */
export async function inspectUnchecked(op: TaskOp, tree: string): Promise<Result | null> {
  const { run, task } = op;
  const changes = await changesBetween(op.worktree.git, baseOfTask(op), tree);
  const { snapshot } = task.work;
  // What the last check found of this very change holds, and is more than a look without runs would find.
  const signs: Sign[] =
    digestOf(changes) === snapshot?.digest && snapshot.inspected_with === inspectionSettings(run)
      ? task.alerts.map((alert) => ({ ...alert, is_minor: alert.level === 'show' }))
      : (await inspectChange(op, { tree, changes }, [], false)).signs;
  const alerts = alertsFrom(run, task, signs);
  const isNews = alerts.map(({ id }) => id).join() !== task.alerts.map(({ id }) => id).join();
  return isNews || stopping(alerts).length > 0 ? { kind: 'alerted', signs } : null;
}

/** What the last fix round for a failed check changed. */
async function changedForChecks({ task, worktree }: TaskOp, tree: string): Promise<string[]> {
  const round = task.work.rounds.findLast(({ why }) => why.kind === 'checks');
  if (!round?.from || round.base !== task.work.base) return [];
  // git may have pruned those trees.
  const changes = await changesBetween(worktree.git, round.from, round.to ?? tree).catch(() => []);
  return changes.map(({ path }) => readablePath(path));
}

function requestOf(op: TaskOp): Request {
  const { task } = op;
  const { files = [] } = planTaskOf(op) ?? {};
  // What the person or a reviewer has asked for is part of the task.
  const findings = task.work.rounds.flatMap(({ why }) => (why.kind === 'review' ? why.issues : []));
  const said = [...task.work.amendments.map((amendment) => amendment.text), ...findings];
  return new Request(files, [agreedTextOf(op), ...said, ...op.run.notes].join('\n\n'), task.checks);
}

/** Reads a file of the base, or a changed one of the task's tree. */
function versionsOf(op: TaskOp, changes: readonly Change[]): Versions {
  const { git } = op.worktree;
  const byPath = new Map(changes.map((change) => [readablePath(change.path), change]));
  let sizes: ReturnType<typeof sizesOf> | undefined;
  const reader = (side: 'before' | 'after') => async (path: string) => {
    const entry = byPath.get(path)?.[side];
    if (!entry) return readBlob(git, `${baseOfTask(op)}:${path}`);
    if (isAbsent(entry)) return null;
    sizes ??= sizesOf(git, changes);
    const isRead = entry.mode !== GITLINK_MODE && ((await sizes).get(path)?.[side] ?? 0) <= MAX_READ_BYTES;
    return isRead ? readBlob(git, entry.object) : entry.object;
  };
  return { before: reader('before'), after: reader('after') };
}

function textIn({ edits }: TestChange, path: string): string {
  const edit = edits.find((one) => one.path === path);
  return edit?.after ?? edit?.before ?? '';
}

function isUnproven({ kind }: Sign): boolean {
  return kind === 'proves_nothing';
}
