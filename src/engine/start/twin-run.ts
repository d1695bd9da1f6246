import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { KliqueError } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import type { OutlineTask } from '../../workflow/events.ts';
import { wasAsked } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';

type NewRun = Pick<Run, 'asked'> & { tasks: readonly OutlineTask[] };

/** Refuses a new run whose work an unfinished one of another name is to do. */
export function requireNoTwin(runs: Runs, { plan, repo }: Params<'run'>, { asked, tasks }: NewRun): void {
  const fingerprints = (list: readonly { fingerprint: string }[]) => list.map(({ fingerprint }) => fingerprint);
  for (const [path, run] of Object.entries(runs.unfinished)) {
    if (path === plan || run.repo !== repo) continue;
    const name = shellQuote(run.name);
    // Two commands at once each make a one-off plan, since neither sees a run yet.
    if (asked && wasAsked(run, asked))
      throw new KliqueError(`${run.name} was asked the same, and is not finished.`, `To follow it: klique run ${name}`);
    const isWaiting = run.queue?.status === 'waiting';
    if (isWaiting && !existsSync(path) && isDeepStrictEqual(fingerprints(run.tasks), fingerprints(tasks))) {
      const cure = `To use its new name, first: klique queue remove ${name}`;
      throw new KliqueError(`This plan is in the queue already, as ${run.name}.`, cure);
    }
  }
}
