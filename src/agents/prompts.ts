import type { LaunchRequest } from './adapter.ts';

const PLACEHOLDER = /\{(brief|prompt)\}/g;
const MAX_ARGUMENT_BYTES = 100_000;

/** Typed before a text that a CLI would otherwise take for a command. */
export const LEAD_IN = 'My message: ';

/** For a CLI that runs a prompt in a shell when it starts with `!`. */
export function leadIn(text: string): string {
  return /^\s*!/.test(text) ? LEAD_IN : '';
}

/** The file with what the agent is to hear first: the brief, or in a resumed conversation only what is new. */
export function promptFile({ resume, followUpPath, briefPath }: LaunchRequest): string | null {
  return resume ? followUpPath : briefPath;
}

export function fitsArgument(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_ARGUMENT_BYTES && !text.includes('\0');
}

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

export function pointerTo(briefPath: string): string {
  return `Read the whole of ${briefPath} and do what it says.`;
}
