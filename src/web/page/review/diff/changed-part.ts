import type { Token } from './highlight.ts';
import type { Line } from './hunks.ts';

/** Two lines that share less than this were rewritten, and a mark on nearly all of each would say nothing. */
const LEAST_SHARED = 0.4;

/** Marks the words in which a line differs from its partner. */
export function markChangedPart({ text, partner }: Line, tokens: Token[]): Token[] {
  if (!partner) return tokens;
  const [own, other] = [wordsOf(text), wordsOf(partner.text)];
  const start = takeShared(own, other);
  const end = text.length - takeShared(own.reverse(), other.reverse());
  const indent = Math.min(start, text.length - text.trimStart().length);
  if (start - indent + text.length - end < LEAST_SHARED * (Math.max(text.length, partner.text.length) - indent))
    return tokens;
  let offset = 0;
  return tokens.flatMap((token) => {
    const [from, to] = [Math.max(start - offset, 0), Math.max(end - offset, 0)];
    offset += token.text.length;
    return [
      { ...token, text: token.text.slice(0, from) },
      { text: token.text.slice(from, to), classes: `${token.classes} changed-part` },
      { ...token, text: token.text.slice(to) },
    ].filter((part) => part.text);
  });
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+|./gsu) ?? [];
}

/** Takes out the words that both lists begin with, and gives their length. */
function takeShared(own: string[], other: string[]): number {
  const differs = own.findIndex((word, index) => word !== other[index]);
  const shared = differs < 0 ? own.length : differs;
  other.splice(0, shared);
  return own.splice(0, shared).join('').length;
}
