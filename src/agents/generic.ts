import { readFileSync } from 'node:fs';
import { lastLines } from '../text/words.ts';
import type { Adapter, Launch, Turn } from './adapter.ts';

const STILL_MS = 2000;
const MAX_ARGUMENT_BYTES = 100_000;
const PLACEHOLDER = /\{(brief|prompt)\}/g;
const YES_NO = /[[(]y(?:es)?\/n(?:o)?[\])]\W*$/i;
const KNOWN_DIALOG =
  /(?:do you trust|trust (?:this|project) (?:folder|repository)|do you want to proceed|would you like to run|allow execution of)[^\n]*\?|permission required/i;

/** Any program. With no hooks to tell, its turn has ended when it exits, or has reported and gone still. */
export const generic = {
  name: 'generic',
  programs: [],

  hasHooks: false,
  leadIn: () => '',

  launch({ argv, briefPath, isAdHoc }): Launch {
    const prompt = briefPath && (isAdHoc ? ownWords(briefPath) : pointerTo(briefPath));
    return { argv: withPlaceholders(argv, briefPath, prompt) ?? (prompt ? [...argv, prompt] : argv), stdin: null };
  },

  observe({ screen, stillMs, reported }): Turn {
    const rest = { session: null, typed: null };
    if (stillMs < STILL_MS) return { state: { kind: 'working' }, ...rest };
    if (reported) return { state: { kind: 'ended' }, ...rest };
    const isAsking = YES_NO.test(lastLines(screen, 1)) || KNOWN_DIALOG.test(lastLines(screen, 12));
    return { state: isAsking ? { kind: 'dialog', what: 'asks for an answer' } : { kind: 'working' }, ...rest };
  },
} satisfies Adapter;

/** The arguments with `{brief}` and `{prompt}` filled in, or null when they hold neither. With no brief, those go. */
export function withPlaceholders(
  argv: readonly string[],
  briefPath: string | null,
  prompt = briefPath && pointerTo(briefPath),
): string[] | null {
  const has = (arg: string) => arg.search(PLACEHOLDER) >= 0;
  if (!argv.some(has)) return null;
  if (!briefPath || !prompt) return argv.filter((arg) => !has(arg));
  return argv.map((arg) => arg.replace(PLACEHOLDER, (_, name) => (name === 'brief' ? briefPath : prompt)));
}

/** A prompt goes by file when it would not fit an argument, or would be taken for an option. */
function ownWords(briefPath: string): string {
  const text = readFileSync(briefPath, 'utf8');
  return Buffer.byteLength(text) > MAX_ARGUMENT_BYTES || text.startsWith('-') ? pointerTo(briefPath) : text;
}

export function pointerTo(briefPath: string): string {
  return `Read the whole of ${briefPath} and do what it says.`;
}
