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
}

/** Each stray opener costs one more pass, so the passes are bounded to keep reading linear. */
const MAX_PASSES = 64;

/** Finds the fences the way authors write them: nested at the same length, and now and then never closed. */
export function findFences(lines: readonly string[]): { spans: FenceSpan[]; warnings: Warning[] } {
  const markers = lines.flatMap((text, index) => markerOf(text, index) ?? []);
  const spans: FenceSpan[] = [];
  const warnings: Warning[] = [];
  const stray = new Set<Marker>();
  let budget = MAX_PASSES * markers.length;
  let resumeAt = 0;
  for (const [position, opener] of markers.entries()) {
    if (position < resumeAt) continue;
    const { closer, end } = findCloser(markers, position, stray);
    budget -= end - position;
    const span = { open: opener.index, indent: opener.indent, language: languageOf(opener) };
    if (closer) {
      spans.push({ ...span, close: closer.index });
      resumeAt = end + 1;
    } else if (budget >= 0) {
      warnings.push({ line: opener.index + 1, message: 'This code fence is never closed, so it is ignored.' });
    } else {
      warnings.push({ line: opener.index + 1, message: 'Too many unclosed code fences: the rest is read as code.' });
      spans.push({ ...span, close: lines.length });
      break;
    }
  }
  return { spans, warnings };
}

/** Adds the openers that prove unclosed to `stray`: a fence that holds one cannot close either. */
function findCloser(markers: Marker[], start: number, stray: Set<Marker>): { closer: Marker | null; end: number } {
  const open: Marker[] = [];
  let end = start;
  for (let marker = markers[end]; marker; marker = markers[++end]) {
    const innermost = open.at(-1);
    if (innermost && !heeds(innermost, marker)) continue;
    if (innermost && marker.info === '') {
      open.pop();
      if (open.length === 0) return { closer: marker, end };
    } else {
      if (stray.has(marker)) break;
      open.push(marker);
    }
  }
  for (const marker of open) stray.add(marker);
  return { closer: null, end };
}

function heeds(opener: Marker, marker: Marker): boolean {
  return marker.char === opener.char && marker.length >= opener.length && marker.indent <= opener.indent + 3;
}

function markerOf(text: string, index: number): Marker | null {
  const [whole, indent = '', run = ''] = /^([ \t]*)(```+|~~~+)/.exec(text) ?? [];
  if (whole === undefined) return null;
  const char = run.charAt(0);
  const info = text.slice(whole.length).trim();
  if (char === '`' && info.includes('`')) return null;
  return { index, char, length: run.length, indent: indent.replaceAll('\t', '    ').length, info };
}

function languageOf(opener: Marker): string {
  return (opener.info.split(/\s/, 1)[0] ?? '').toLowerCase();
}
