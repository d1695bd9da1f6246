import { parseTree } from 'jsonc-parser';
import { indent } from '../../text/words.ts';

export interface Setting {
  key: string;
  value: string | string[] | true;
  comment: string[];
}

const HEADER = "// klique's settings for this repository. They go over those in ~/.klique/config.json.\n";
const EXAMPLE = '// Your tests, which run after each task:\n// "verify": ["make test"]';

/** Puts the settings at the start of a valid config, so that every character of it stays as it was. */
export function withSettings(text: string, settings: readonly Setting[]): string {
  const root = parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const margin = /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
  const block = indent(settings.map(linesOf).join(',\n\n') || EXAMPLE, margin);
  const native = (part: string) => part.replaceAll('\n', lineEnd);
  if (!root) return text + native(`${text.trim() ? '\n' : HEADER}{\n${block}\n}\n`);
  // A comment on the brace's own line stays there.
  const start = root.offset + 1 + (/^[ \t]*\/\/[^\r\n]*/.exec(text.slice(root.offset + 1))?.[0].length ?? 0);
  return text.slice(0, start) + native(`\n${block}${root.children?.length ? ',' : ''}\n`) + text.slice(start);
}

function linesOf({ key, value, comment }: Setting): string {
  const json = Array.isArray(value)
    ? `[${value.map((item) => JSON.stringify(item)).join(', ')}]`
    : JSON.stringify(value);
  return [...comment.map((line) => `// ${line.replace(/\s/g, ' ')}`), `"${key}": ${json}`].join('\n');
}
