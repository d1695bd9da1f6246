import type { Run } from '../state.ts';

const FAST_IMPLEMENTERS = 4;

export function paceOf({ flags, settings }: Pick<Run, 'flags' | 'settings'>) {
  const isFast = flags.fast ?? settings.fast;
  const parallel = flags.parallel ?? settings.parallel ?? (isFast ? FAST_IMPLEMENTERS : 1);
  return { isFast, parallel, lookAhead: flags.look_ahead ?? settings.look_ahead };
}

export function isConcurrent(run: Run): boolean {
  const { isFast, parallel, lookAhead } = paceOf(run);
  return (isFast || parallel > 1 || lookAhead > 0) && run.only === null;
}
