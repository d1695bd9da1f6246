import { orElse } from '../errors.ts';

/** Undefined for text that is not JSON, such as a line that is half written. */
export function parseJson(text: string): unknown {
  return orElse(() => JSON.parse(text), undefined);
}
