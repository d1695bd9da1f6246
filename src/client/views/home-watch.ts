import { KnownRuns } from '../../store/known-runs.ts';
import { EngineLink, type EngineState } from '../connection/engine-link.ts';
import type { Context } from '../context.ts';
import { passesStamp } from './passes.ts';
import { plannersStamp } from './planners.ts';

const POLL_MS = 500;
// A burst of changes is told once.
const COALESCE_MS = 20;

/** Starts the engine if need be, and tells whenever anything under the home may have changed. Returns what ends that. */
export function watchHome(context: Context, listener: (engine: EngineState) => void): () => void {
  const link = new EngineLink(context);
  let timer: NodeJS.Timeout | undefined;
  const tellSoon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      listener(link.state);
    }, COALESCE_MS);
  };
  link.listeners.add(tellSoon);
  let stamp = '';
  // No engine tells of a planner, and one can come and go between two tries to reach it.
  const poller = setInterval(() => {
    const before = stamp;
    stamp = [plannersStamp(context), passesStamp(context), link.state !== 'up' && KnownRuns.stamp(context.home)].join();
    if (stamp !== before) tellSoon();
  }, POLL_MS);
  return () => {
    clearInterval(poller);
    clearTimeout(timer);
    link.listeners.clear();
    link.close();
  };
}
