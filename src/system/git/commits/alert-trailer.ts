import * as z from 'zod';
import { parseJson } from '../../../text/json.ts';
import { oneLine } from '../../../text/printable.ts';
import { clip } from '../../../text/words.ts';

// An alert as a trailer's value: `KIND (LEVEL, accepted, id ID, in "PATH"): TEXT Reason: "REASON"`.

const MAX_TEXT = 400;
/** Other ids are long texts, of use only to the run that made them. */
const SHORT_ID = /^[0-9a-f]{12}$/;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const VALUE = new RegExp(
  String.raw`^(\w+) \((\w+)(, accepted)?(?:, id (\w+))?(?:, in (${QUOTED}))?\): (.*?)(?: Reason: (${QUOTED}))?$`,
);

export interface RecordedAlert {
  kind: string;
  level: string;
  path: string | null;
  text: string;
  id: string;
  reason: string | null;
  is_accepted: boolean;
}

export function alertValue({ kind, level, path, text, id, reason, is_accepted: isAccepted }: RecordedAlert): string {
  const short = (long: string) => clip(oneLine(long), MAX_TEXT);
  const facts = [
    level,
    isAccepted && 'accepted',
    SHORT_ID.test(id) && `id ${id}`,
    path && `in ${JSON.stringify(short(path))}`,
  ];
  const said = reason ? ` Reason: ${JSON.stringify(short(reason))}` : '';
  // A test's name in the text must not pass for the implementer's reason.
  return `${kind} (${facts.filter(Boolean).join(', ')}): ${short(text).replaceAll('Reason: "', 'reason: "')}${said}`;
}

/** Null for a value that somebody has edited out of shape. */
export function readAlertValue(value: string): RecordedAlert | null {
  const [, kind, level, accepted, id, path, text = '', reason] = VALUE.exec(value) ?? [];
  if (!kind || !level) return null;
  const unquoted = (json: string | undefined) => (json && z.string().safeParse(parseJson(json)).data) || null;
  return {
    kind,
    level,
    path: unquoted(path),
    text,
    id: id ?? text,
    reason: unquoted(reason),
    is_accepted: Boolean(accepted),
  };
}
