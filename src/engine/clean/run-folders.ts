import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../errors.ts';
import { oneOffName } from '../../project/plans/name.ts';
import { findMovedPlan } from '../../project/trackers/moved-plan.ts';
import { removeOneOffPlan } from '../../store/one-off-plans.ts';
import { archivedRun } from '../../store/state-file.ts';
import { folderSize } from '../../system/folder-size.ts';
import { entriesOf } from '../../system/folders.ts';
import { count, firstLine } from '../../text/words.ts';
import { isOpen } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { whyAwaitsMerge, whyStoodOn } from './still-needed.ts';
import { type Candidate, isOlderThan, type Sweep, type Verdict } from './sweep.ts';

/** What `status`, `log` and `summary` read, apart from the files at the top of the folder. */
const RECORDS = ['evidence.json', 'spent.json'];

export async function runFolders(sweep: Sweep): Promise<Candidate[]> {
  const { home } = sweep;
  // The copy of a far run goes with that run.
  const copies = Object.values(sweep.sites.copies.records.runs).map(({ run }) => run?.id);
  return entriesOf(home.path('runs')).flatMap((entry): Candidate[] => {
    const { name: id } = entry;
    const known = sweep.entryOf(id);
    const unfinished = sweep.unfinishedRun(id);
    const { run, problem } = unfinished ? { run: unfinished } : readRun(sweep, id);
    const repo = known?.repo ?? run?.repo ?? null;
    if (!entry.isDirectory() || !sweep.includes(repo) || copies.includes(id)) return [];
    const label = `${run?.name ?? `run ${id}`}${known ? '' : ' (an earlier run)'}`;
    return [{ kind: 'run', name: home.run(id), repo, label, inspect: () => inspect(sweep, id, run, problem) }];
  });
}

/** A record that cannot be read may be a newer klique's, so nothing of its run goes. */
function readRun({ home }: Sweep, id: string): { run?: Run; problem?: string } {
  try {
    return { run: archivedRun(home, id) };
  } catch (error) {
    return { problem: firstLine(messageOf(error)) };
  }
}

async function inspect(sweep: Sweep, id: string, run: Run | undefined, problem: string | undefined): Promise<Verdict> {
  const { home, stored, scope } = sweep;
  const folder = home.run(id);
  const sizes = new Map<string, number>();
  const bytes = await folderSize(folder, (path, size) => sizes.set(path, size));
  const paths = [...sizes.keys()];
  const plan = sweep.entryOf(id)?.plan;
  const isAsideKept = (path: string) =>
    basename(path).startsWith('moved-aside-') &&
    (scope.saved_days === null || !isOlderThan(scope.saved_days, statSync(path).mtimeMs));
  const aside = paths.find(isAsideKept);
  const changedMs = statSync([join(folder, 'history.jsonl')].find(existsSync) ?? folder).mtimeMs;
  const stays =
    sweep.whyInUse(id) ??
    problem ??
    whyStoodOn(id, Object.values(stored.state.plans)) ??
    (plan && run && existsSync(run.repo) ? whyNeeded(run) : null) ??
    (isOlderThan(scope.run_days, changedMs) ? null : `it ended less than ${count(scope.run_days, 'day')} ago`) ??
    (sweep.keepsWorktreeOf(id) ? 'a worktree of it stays' : null) ??
    (aside ? `it holds saved files, which only --saved-older-than removes: ${aside}` : null);
  if (stays) return { facts: { bytes, stays } };

  // Without its record, a plan that is still there would look unbuilt, and `klique run` would build it again.
  if (plan && run && !oneOffName(plan) && (existsSync(plan) || findMovedPlan(plan))) {
    const logs = logsAmong(paths, folder);
    if (logs.length === 0)
      return { facts: { bytes, stays: 'only its record is left, which says that the plan is done' } };
    return {
      facts: {
        bytes: logs.reduce((sum, path) => sum + (sizes.get(path) ?? 0), 0),
        notes: ['Its briefs and logs go. Its record stays, as long as the plan is there.'],
      },
      remove: () => removeUnlessWoken(sweep, id, logs, () => {}),
    };
  }
  const forget = () => {
    if (!plan) return;
    stored.forget(plan);
    removeOneOffPlan(plan);
  };
  return { facts: { bytes }, remove: () => removeUnlessWoken(sweep, id, [folder], forget) };
}

function whyNeeded(run: Run): string | null {
  return whyAwaitsMerge(run) ?? (run.tasks.some(isOpen) ? 'its plan has tasks to come' : null);
}

/** The largest parts of a run's folder that hold no record. */
function logsAmong(paths: readonly string[], folder: string): string[] {
  const kept = new Set([folder]);
  const topFiles = entriesOf(folder).flatMap((entry) => (entry.isFile() ? join(folder, entry.name) : []));
  for (const record of [...topFiles, ...paths.filter((path) => RECORDS.includes(basename(path)))]) {
    for (let path = record; !kept.has(path); path = dirname(path)) kept.add(path);
  }
  return paths.filter((path) => !kept.has(path) && kept.has(dirname(path)));
}

async function removeUnlessWoken(sweep: Sweep, id: string, paths: readonly string[], first: () => void) {
  const stays = sweep.whyInUse(id);
  if (stays) return { stays };
  first();
  for (const path of paths) await rm(path, { recursive: true, force: true });
  return {};
}
