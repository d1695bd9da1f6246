import { readFileSync } from 'node:fs';
import { lastLines } from '../text/words.ts';
import type { Adapter, Launch, Observed, Turn } from './adapter.ts';
import { fitsArgument, pointerTo, withPlaceholders } from './prompts.ts';
import { dialog, ENDED, STILL_MS, WORKING } from './turn-states.ts';

const YES_NO = /[[(]y(?:es)?\/n(?:o)?[\])]\W*$/i;
const KNOWN_DIALOG =
  /(?:do you trust|trust (?:this|project) (?:folder|repository)|do you want to proceed|would you like to run|allow execution of)[^\n]*\?|permission required/i;

/** Drives any program. It has no hooks, so a turn ends when the program exits, or has reported and gone still. */
export const generic = {
  name: 'generic',
  programs: [],
  hasHooks: false,
  leadIn: () => '',

  launch({ argv, briefPath, isAdHoc }): Launch {
    const prompt = briefPath && (isAdHoc ? readOwnPrompt(briefPath) : pointerTo(briefPath));
    return { argv: withPlaceholders(argv, briefPath, prompt) ?? (prompt ? [...argv, prompt] : argv), stdin: null };
  },

  observe: (seen): Turn => ({ state: stateOf(seen), session: null, typed: null }),
} satisfies Adapter;

function stateOf({ screen, stillMs, reported }: Observed): Turn['state'] {
  if (stillMs < STILL_MS) return WORKING;
  if (reported) return ENDED;
  const isAsking = YES_NO.test(lastLines(screen, 1)) || KNOWN_DIALOG.test(lastLines(screen, 12));
  return isAsking ? dialog('asks for an answer') : WORKING;
}

/** A prompt goes by file when it would not fit an argument, or would be taken for an option. */
function readOwnPrompt(briefPath: string): string {
  const text = readFileSync(briefPath, 'utf8');
  return fitsArgument(text) && !text.startsWith('-') ? text : pointerTo(briefPath);
}
