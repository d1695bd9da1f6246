import { errorAt, type Warning } from '../model.ts';

/** A top-level fence, by the 0-based indexes of its first and last line. */
export interface FenceSpan {
  open: number;
  close: number;
  indent: number;
  language: string;
}

/** What a fence line says. Lines with the same text share one, as a text may have a million of them. */
interface Marker {
  char: string;
  length: number;
  indent: number;
  info: string;
  language: string;
}

const FENCE = /^[ \t]*(?:```|~~~)/;
/** Each stray opener costs one more pass, so the passes are bounded to keep reading linear. */
const MAX_PASSES = 8;
const MIN_BUDGET = 1_000_000;
const MAX_WARNINGS = 100;
const MAX_KNOWN = 1000;

/** Finds the fences the way authors write them: nested at the same length, and now and then never closed. */
export function findFences(lines: readonly string[], start: number): { spans: FenceSpan[]; warnings: Warning[] } {
  const { markers, indexes } = findMarkers(lines, start);
  const stray = new Uint8Array(markers.length);
  const spans: FenceSpan[] = [];
  const warnings: Warning[] = [];
  const warn = ({ char, length }: Marker, index: number, message: string) => {
    const cure = `End the code with a line of ${char.repeat(Math.min(length, 8))}. A fence around another must be longer than it.`;
    warnings.push(errorAt(index + 1, message, cure));
  };
  let budget = MIN_BUDGET + MAX_PASSES * markers.length;
  for (let position = 0, opener = markers[0]; opener; opener = markers[++position]) {
    const open = indexes[position] ?? 0;
    const { indent, language } = opener;
    const end = stray[position] ? position : findEnd(markers, position, stray);
    budget -= end - position;
    if (!stray[position]) {
      spans.push({ open, close: indexes[end] ?? open, indent, language });
      position = end;
    } else if (budget >= 0) {
      if (warnings.length < MAX_WARNINGS) warn(opener, open, 'This code fence is never closed, so it is ignored.');
    } else {
      warn(opener, open, 'Too many unclosed code fences: the rest is read as code.');
      spans.push({ open, close: lines.length, indent, language });
      break;
    }
  }
  return { spans, warnings };
}

/** Returns where the search for the closing line stopped. If it found none, every fence still open is marked stray. */
function findEnd(markers: readonly Marker[], start: number, stray: Uint8Array): number {
  const open = [start];
  let end = start + 1;
  for (let marker = markers[end]; marker; marker = markers[++end]) {
    const innermost = markers[open[open.length - 1] ?? start];
    if (!innermost || !canCloseOrNest(innermost, marker)) continue;
    if (marker.info === '') {
      open.pop();
      if (open.length === 0) return end;
    } else if (stray[end]) break;
    else open.push(end);
  }
  for (const position of open) stray[position] = 1;
  return end;
}

function canCloseOrNest(opener: Marker, marker: Marker): boolean {
  return marker.char === opener.char && marker.length >= opener.length && marker.indent <= opener.indent + 3;
}

function findMarkers(lines: readonly string[], start: number): { markers: Marker[]; indexes: number[] } {
  const markers: Marker[] = [];
  const indexes: number[] = [];
  const known = new Map<string, Marker | null>();
  for (let index = start; index < lines.length; index++) {
    const text = lines[index] ?? '';
    if (text.length < 3 || !FENCE.test(text)) continue;
    const marker = known.get(text) ?? markerOf(text);
    if (known.size < MAX_KNOWN) known.set(text, marker);
    if (!marker) continue;
    markers.push(marker);
    indexes.push(index);
  }
  return { markers, indexes };
}

function markerOf(text: string): Marker | null {
  const [whole = '', indent = '', run = ''] = /^([ \t]*)(`+|~+)/.exec(text) ?? [];
  const char = run.charAt(0);
  const info = text.slice(whole.length).trim();
  if (char === '`' && info.includes('`')) return null;
  const language = info.slice(0, info.search(/\s|$/)).toLowerCase();
  return { char, length: run.length, indent: indent.replaceAll('\t', '    ').length, info, language };
}
