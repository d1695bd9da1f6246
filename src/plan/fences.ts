import type { Warning } from './model.ts';

/** A top-level fence, by the 0-based indexes of its first and last line. */
export interface FenceSpan {
  open: number;
  close: number;
  indent: number;
  language: string;
}

interface Marker {
  index: number;
  char: string;
  length: number;
  indent: number;
  info: string;
  /** It has proved to be an opener that is never closed. */
  isStray: boolean;
}

const FENCE = /^[ \t]*(?:```|~~~)/;
/** Each stray opener costs one more pass, so the passes are bounded to keep reading linear. */
const MAX_PASSES = 8;
const MIN_BUDGET = 1_000_000;
const MAX_WARNINGS = 100;

/** Finds the fences the way authors write them: nested at the same length, and now and then never closed. */
export function findFences(lines: readonly string[]): { spans: FenceSpan[]; warnings: Warning[] } {
  const markers: Marker[] = [];
  lines.forEach((text, index) => {
    const marker = text.length < 3 ? null : markerOf(text, index);
    if (marker) markers.push(marker);
  });
  const spans: FenceSpan[] = [];
  const warnings: Warning[] = [];
  const warn = ({ index, char, length }: Marker, message: string) => {
    const cure = `End the code with a line of ${char.repeat(Math.min(length, 8))}. A fence around another must be longer than it.`;
    warnings.push({ line: index + 1, message, cure, isError: true });
  };
  let budget = MIN_BUDGET + MAX_PASSES * markers.length;
  let resumeAt = 0;
  for (const [position, opener] of markers.entries()) {
    if (position < resumeAt) continue;
    const { closer, end } = findCloser(markers, position);
    budget -= end - position;
    if (closer) {
      spans.push(spanOf(opener, closer.index));
      resumeAt = end + 1;
    } else if (budget >= 0) {
      if (warnings.length < MAX_WARNINGS) warn(opener, 'This code fence is never closed, so it is ignored.');
    } else {
      warn(opener, 'Too many unclosed code fences: the rest is read as code.');
      spans.push(spanOf(opener, lines.length));
      break;
    }
  }
  return { spans, warnings };
}

/** Marks the openers that prove unclosed: a fence that holds one cannot close either. */
function findCloser(markers: Marker[], start: number): { closer: Marker | null; end: number } {
  const open: Marker[] = [];
  let end = start;
  for (let marker = markers[end]; marker; marker = markers[++end]) {
    const innermost = open.at(-1);
    if (innermost && !heeds(innermost, marker)) continue;
    if (innermost && marker.info === '') {
      open.pop();
      if (open.length === 0) return { closer: marker, end };
    } else {
      if (marker.isStray) break;
      open.push(marker);
    }
  }
  for (const marker of open) marker.isStray = true;
  return { closer: null, end };
}

function heeds(opener: Marker, marker: Marker): boolean {
  return marker.char === opener.char && marker.length >= opener.length && marker.indent <= opener.indent + 3;
}

function markerOf(text: string, index: number): Marker | null {
  if (!FENCE.test(text)) return null;
  let at = 0;
  let indent = 0;
  for (; text[at] === ' ' || text[at] === '\t'; at++) indent += text[at] === '\t' ? 4 : 1;
  const char = text.charAt(at);
  let length = 3;
  while (text[at + length] === char) length++;
  const info = text.slice(at + length).trim();
  return char === '`' && info.includes('`') ? null : { index, char, length, indent, info, isStray: false };
}

function spanOf({ index, indent, info }: Marker, close: number): FenceSpan {
  const end = info.search(/\s/);
  return { open: index, close, indent, language: (end < 0 ? info : info.slice(0, end)).toLowerCase() };
}
