import { useEffect, useState } from 'preact/hooks';
import type { Hunk, Line } from './hunks.ts';

/** The highlighter can take seconds over minified code or a very long hunk, and the page waits for it. */
const MAX_LINE_CHARS = 500;
const LINES_AT_ONCE = 500;

type Lowlight = typeof import('./languages.ts').lowlight;
type Node = ReturnType<Lowlight['highlight']>['children'][number];

export interface Token {
  text: string;
  classes: string;
}

let loaded: Lowlight | null = null;
const known = new WeakMap<Line, Token[]>();

/** Gives each line's tokens. They have no colours until the languages have loaded, or if those cannot be. */
export function useTokens(path: string, hunk: Hunk): (line: Line) => Token[] {
  const [lowlight, setLowlight] = useState(loaded);
  useEffect(() => {
    if (lowlight) return;
    import('./languages.ts').then(
      (languages) => {
        loaded = languages.lowlight;
        setLowlight(loaded);
      },
      () => setLowlight(null),
    );
  }, [lowlight]);
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  return (line) => {
    if (!known.has(line) && lowlight?.registered(language)) highlightAround(line, hunk, language, lowlight);
    return known.get(line) ?? [{ text: line.text, classes: '' }];
  };
}

/** A line is read with its neighbours on its own side, since a comment or a string may span them. */
function highlightAround(line: Line, hunk: Hunk, language: string, lowlight: Lowlight): void {
  const side = hunk.lines.filter(({ kind }) => kind !== (line.kind === 'removed' ? 'added' : 'removed'));
  const start = side.indexOf(line) - (side.indexOf(line) % LINES_AT_ONCE);
  const lines = side.slice(start, start + LINES_AT_ONCE);
  const source = lines.map(({ text }) => (text.length > MAX_LINE_CHARS ? '' : text)).join('\n');
  const rows: Token[][] = [[]];
  const walk = (node: Node, classes: string) => {
    if (node.type === 'element') {
      const own = [node.properties.className].flat().join(' ');
      for (const child of node.children) walk(child, own);
    } else if (node.type === 'text')
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) rows.push([]);
        rows.at(-1)?.push({ text, classes });
      }
  };
  for (const node of lowlight.highlight(language, source).children) walk(node, '');
  for (const [index, one] of lines.entries()) {
    const tokens = rows[index] ?? [];
    // What is shown has to be the line itself, whatever the highlighter made of it.
    const isWhole = tokens.map(({ text }) => text).join('') === one.text;
    if (one.kind !== 'kept' || line.kind !== 'removed')
      known.set(one, isWhole ? tokens : [{ text: one.text, classes: '' }]);
  }
}
