import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ChangePlace } from '../../server/places.ts';
import type { Reading } from '../../server/routes.ts';
import { asRefusal, type Refusal, read } from '../server.ts';
import { withHunks } from './diff/hunks.ts';

type Change = Reading<'change'>;
type Latest = Pick<Reading<'task'>, 'tree'> & Partial<Pick<Reading<'task'>, 'last_round'>>;
export type HeldChange = ReturnType<typeof useChange>;

/**
 * Holds the change that is on the screen still. `page` is the page's latest reading; when that names another tree,
 * the newer change is fetched, and waits until the person loads it.
 */
export function useChange(place: ChangePlace, page: Latest | undefined) {
  const [held, setHeld] = useState<{ shown: Change; latest: Change }>();
  const [failure, setFailure] = useState<Refusal | null>(null);
  const isReading = useRef(false);
  const fetchLatest = async () => {
    if (isReading.current) return;
    isReading.current = true;
    try {
      const latest = await read('change', place);
      setHeld((before) => ({ shown: keep(before?.shown ?? null, latest), latest }));
      setFailure(null);
    } catch (error) {
      setFailure(asRefusal(error));
    }
    isReading.current = false;
  };
  const [tree, latestTree] = [held?.shown?.tree ?? null, held?.latest?.tree ?? null];
  // A reading that came during a fetch is looked at after it, and none is looked at twice.
  const lookedAt = useRef<object | undefined | null>(null);
  useEffect(() => {
    if (isReading.current || lookedAt.current === page) return;
    lookedAt.current = page;
    const isNewRound = page?.last_round && held?.latest && page.last_round.number !== held.latest.round;
    if (!held || isNewRound || (page && page.tree !== latestTree)) void fetchLatest();
  }, [page, held, failure]);
  const { files, last_round: lastRound } = held?.shown ?? {};
  return {
    files: useMemo(() => files?.map(withHunks), [files]),
    lastRound: useMemo(() => lastRound?.map(withHunks), [lastRound]),
    tree,
    failure,
    isLoaded: held !== undefined,
    hasMoved: tree !== latestTree,
    retry: fetchLatest,
    load: () => setHeld((before) => before && { ...before, shown: before.latest }),
  };
}

/** Where there was no change, nobody was reading one. A round that changes no file leaves the tree as it is. */
function keep(shown: Change, latest: Change): Change {
  if (!shown) return latest;
  return shown.tree === latest?.tree && shown.round !== latest.round ? { ...latest, files: shown.files } : shown;
}
