import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';

/** The fields in which the agent CLIs put words, and those that hold such fields. */
const WORDS = ['text', 'result', 'message', 'error', 'errorMessage', 'content', 'command'];
const HOLDERS = [...WORDS, 'item', 'part', 'data', 'input', 'state'];
const MAX_LINE = 300;
const MAX_DEPTH = 6;

/** A headless CLI's output for a person: each JSON event becomes the words in it, and any other line stays. */
export function readableOutput(output: string): string {
  const lines: string[] = [];
  let streamed = '';
  for (const line of output.split('\n')) {
    const event = eventIn(line);
    // Gemini CLI streams a reply in pieces.
    const isPiece = event !== null && 'delta' in event && event.delta === true;
    if (isPiece && streamed) lines.pop();
    streamed = isPiece ? streamed + wordsIn(event, 0).join('') : '';
    if (!event) lines.push(line);
    for (const words of streamed ? [streamed] : wordsIn(event, 0)) {
      const short = clip(oneLine(words), MAX_LINE);
      // A result repeats the last reply.
      if (isPiece || short !== lines.at(-1)) lines.push(short);
    }
  }
  return lines.join('\n');
}

function eventIn(line: string): object | null {
  if (!line.endsWith('}')) return null;
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value !== null && 'type' in value ? value : null;
  } catch {
    // The end of an event that was too long to be read whole.
    return line.length > 10 * MAX_LINE ? {} : null;
  }
}

function wordsIn(value: unknown, depth: number): string[] {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => wordsIn(item, depth + 1));
  return Object.entries(value).flatMap(([key, inner]) => {
    if (typeof inner === 'string') return WORDS.includes(key) && inner.trim() ? [inner] : [];
    return HOLDERS.includes(key) ? wordsIn(inner, depth + 1) : [];
  });
}
