import { scryptSync } from 'node:crypto';
import { PRIVATE_KEY } from '../../secrets/find.ts';
import { startOf } from '../../secrets/mask.ts';
import { count, someOf } from '../../text/words.ts';
import type { Sign } from '../../workflow/state.ts';
import type { Secret } from './in-trees.ts';

/** More credentials than this share the last sign. */
const MAX_SIGNS = 5;
/** An `accept` covers the whole sign, so it names far more places than are pleasant to read. */
export const MAX_PLACES = 100;

/** The same change gives the same ids, so the scan before a push knows what was accepted of a task. */
export function secretSigns(secrets: readonly Secret[]): { sign: Sign; secrets: Secret[] }[] {
  const groups = [...secrets.slice(0, MAX_SIGNS - 1).map((secret) => [secret]), secrets.slice(MAX_SIGNS - 1)];
  return groups.flatMap((group) => {
    const [first, ...others] = group;
    if (!first) return [];
    const start = first.kind === PRIVATE_KEY ? '' : ` (${startOf(first.value)}…)`;
    const otherPlaces = others.flatMap(({ places }) => places);
    const more =
      others.length > 0 ? `, and ${count(others.length, 'more credential')} at ${placeList(otherPlaces)}` : '';
    const text = `${placeList(first.places)} ${first.places.length > 1 ? 'hold' : 'holds'} ${first.kind}${start}${more}.`;
    const id = fingerprint(group.map(({ value }) => value).join('\n'));
    return { sign: { kind: 'secret', path: first.places[0]?.path ?? null, text, id }, secrets: group };
  });
}

/** An id is stored and committed, so it has to be slow to guess a password from. */
export function fingerprint(text: string): string {
  return scryptSync(text, 'klique alert', 6).toString('hex');
}

function placeList(places: Secret['places']): string {
  // A file that is full of them must not crowd out the other files.
  const onePerFile = new Map(places.map((place) => [place.path, place]));
  const named = places.length > MAX_PLACES ? [...onePerFile.values()] : places;
  return someOf(
    named.map(({ path, line }) => (line > 0 ? `${path}:${line}` : path)),
    MAX_PLACES,
  );
}
