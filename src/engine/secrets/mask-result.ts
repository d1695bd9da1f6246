import { maskSecrets } from '../../secrets/mask.ts';
import type { Result } from '../../workflow/events.ts';

/** The fields that hold what an agent or a program wrote. Commands, paths and ids have to stay as they are. */
const OUTPUT = new Set(
  'summary issues notes unverified screen what problem cure tail obstacles text names subject label'.split(' '),
);

/** All that the state, the history and so the clients know of an op's work comes through its result. */
export function maskResult(result: Result): Result {
  return masked(result, false) as Result;
}

function masked(value: unknown, isOutput: boolean): unknown {
  if (typeof value === 'string') return isOutput && value ? maskSecrets(value) : value;
  if (Array.isArray(value)) return value.map((item) => masked(item, isOutput));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, masked(field, OUTPUT.has(key))]));
}
