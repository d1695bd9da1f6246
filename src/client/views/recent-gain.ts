import type { Home } from '../../store/home.ts';
import { isConcurrent } from '../../workflow/parallel/pace.ts';
import type { Run } from '../../workflow/state.ts';
import type { Project } from '../project.ts';
import type { Gain } from '../summary/gain.ts';
import { summaryOf } from '../summary/summary.ts';

/** The figure needs the whole history, so a screen works it out for only this share of its time. */
const MAX_SHARE = 1 / 100;

const known = new Map<string, { gain: Gain | null; entry: number; mode: Run['mode']; keepUntil: number }>();

export function readGain(project: Project, plan: string): Gain | null {
  const run = project.runOf(plan)?.run;
  return run ? recentGain(project.home, run) : null;
}

/** The summary's gain, as of one of the run's latest history entries. */
export function recentGain(home: Home, run: Run): Gain | null {
  if (!isConcurrent(run)) return null;
  const [folder, start] = [home.run(run.id), performance.now()];
  const last = known.get(folder);
  const mayLag = run.mode === 'running' && last?.mode === 'running' && start < last.keepUntil;
  if (last && (mayLag || last.entry === run.last_entry)) return last.gain;
  const { gain } = summaryOf(home, run, { now: Date.now(), hasEngine: false }).totals;
  const keepUntil = start + (performance.now() - start) / MAX_SHARE;
  known.set(folder, { gain, entry: run.last_entry, mode: run.mode, keepUntil });
  return gain;
}
