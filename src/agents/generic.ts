import { lastLines } from '../text/words.ts';
import type { Adapter } from './adapter.ts';

const STILL_MS = 2000;
const YES_NO = /[[(]y(?:es)?\/n(?:o)?[\])]\W*$/i;
const KNOWN_DIALOG =
  /(?:do you trust|trust (?:this|project) (?:folder|repository)|do you want to proceed|would you like to run|allow execution of)[^\n]*\?|permission required/i;

/** Any program. With no hooks to tell, its turn has ended when it exits, or has reported and gone still. */
export const generic: Adapter = {
  name: 'generic',
  programs: [],

  launch({ argv, briefPath }) {
    return { argv: withPlaceholders(argv, briefPath) ?? [...argv, pointerTo(briefPath)], stdin: null };
  },

  observe({ screen, stillMs, reported }) {
    const rest = { session: null, typed: null };
    if (stillMs < STILL_MS) return { state: { kind: 'working' }, ...rest };
    if (reported) return { state: { kind: 'ended' }, ...rest };
    const isAsking = YES_NO.test(lastLines(screen, 1)) || KNOWN_DIALOG.test(lastLines(screen, 12));
    return { state: isAsking ? { kind: 'dialog', what: 'asks for an answer' } : { kind: 'working' }, ...rest };
  },
};

/** The arguments with `{brief}` and `{prompt}` filled in, or null when they hold neither. */
export function withPlaceholders(argv: readonly string[], briefPath: string): string[] | null {
  const fill = (arg: string) =>
    arg.replace(/\{(brief|prompt)\}/g, (_, name) => (name === 'brief' ? briefPath : pointerTo(briefPath)));
  return argv.some((arg) => fill(arg) !== arg) ? argv.map(fill) : null;
}

function pointerTo(briefPath: string): string {
  return `Read the whole of ${briefPath} and do what it says.`;
}
