import { stampOf } from '../system/files.ts';
import type { Run, State } from '../workflow/state.ts';
import { type FarRuns, readFarRuns } from './far-runs.ts';
import type { Home } from './home.ts';
import { archivedRun, type Listed, StateFile } from './state-file.ts';

/** The state as a client sees it: the runs of this machine, and among them the copies of those on other hosts. */
export class KnownRuns extends StateFile {
  readonly far: FarRuns;
  private readonly copies = new Map<string, Run | undefined>();

  constructor(private readonly own: Home) {
    super(own);
    const far = readFarRuns(own);
    // Nothing is left to do with such a run but to clean it away.
    const shown = Object.entries(far.runs).filter(
      ([, record]) => !record.is_replaced || record.run?.mode !== 'stopped',
    );
    this.far = { ...far, runs: Object.fromEntries(shown) };
  }

  /** Changes whenever a new reading could differ. */
  static stamp(home: Home): string {
    return stampOf(home.state) + stampOf(home.farRuns);
  }

  override get state(): State {
    const state = super.state;
    for (const [plan, record] of Object.entries(this.far.runs)) {
      const run = record.run?.mode === 'finished' ? undefined : this.run(plan);
      if (run && run.mode !== 'finished') state.plans[plan] = run;
    }
    return state;
  }

  override list(): Listed[] {
    const all = super.list();
    for (const [plan, { run, repo, follows }] of Object.entries(this.far.runs).reverse())
      if (run) all.splice(all.findIndex(({ id }) => id === follows) + 1, 0, { plan, repo, ...run });
    return all;
  }

  override run(plan: string): Run | undefined {
    const id = this.far.runs[plan]?.run?.id;
    if (!id) return super.run(plan);
    if (!this.copies.has(id)) this.copies.set(id, archivedRun(this.own, id));
    return this.copies.get(id);
  }
}
