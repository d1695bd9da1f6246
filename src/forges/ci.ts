import type { Ci, Failure } from './look.ts';

/** The newest run of one check. Runs for different events, such as a push and a pull request, may share a name. */
export interface CheckRun extends Failure {
  state: 'passed' | 'pending' | 'failed' | 'cancelled';
}

/** Each name ends up in one list, by the worst of its runs. */
export function ciFrom(runs: CheckRun[]): Ci {
  const inState = (wanted: CheckRun['state']) => runs.filter(({ state }) => state === wanted);
  // A job that runs out of time is cancelled, but so are the siblings of one that fails.
  const failures = inState('failed').length > 0 ? inState('failed') : inState('cancelled');
  const listed = new Set<string>();
  const unlisted = (some: CheckRun[]) => some.filter(({ name }) => !listed.has(name) && listed.add(name));
  const failed = unlisted(failures).map(({ state, ...failure }) => failure);
  const pending = unlisted(inState('pending')).map(({ name }) => name);
  const passed = unlisted(inState('passed')).map(({ name }) => name);
  return { passed, pending, failed };
}
