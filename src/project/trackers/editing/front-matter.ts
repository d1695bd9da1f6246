import type { ParsedNode } from 'yaml';
import { KliqueError } from '../../../errors.ts';
import { lineBefore, lineEndOf, splice } from '../../../text/offsets.ts';
import { type Field, Fields } from './fields.ts';
import { yaml } from './yaml.ts';

const OPENING = /^\s*---[ \t\u00a0]*(?:\r\n|\n|\r)/;
const CLOSING = /^(?:---|\.\.\.)[ \t\u00a0]*(?:\r\n|\n|\r|$)/m;

/** The `format:` of a plan, found without the YAML library. */
export function declaredFormat(text: string): string | null {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return null;
  const block = text.slice(start, spanOf(text)?.end);
  return /^["']?format["']?[^\S\r\n]*[:：][^\S\r\n]*["']?([\w-]+)/im.exec(block)?.[1]?.toLowerCase() ?? null;
}

/** A markdown file with its fields. An edit gives a new one, in which all other bytes are the same. */
export class FrontMatter {
  readonly fields: Fields;
  private readonly span: ReturnType<typeof spanOf>;

  /** `name` is for messages. A file with no front matter has no fields, and gets some with its first edit. */
  constructor(
    readonly name: string,
    readonly text: string,
  ) {
    this.span = spanOf(text);
    if (!this.span) requireClosed(name, text);
    this.fields = new Fields(name, text, this.span?.start ?? 0, this.span?.end ?? 0);
  }

  get bodyStart(): number {
    return this.span?.bodyStart ?? 0;
  }

  get body(): string {
    return this.text.slice(this.bodyStart);
  }

  /** Null is written as `~`. */
  set(key: string, value: string | null): FrontMatter {
    const field = this.fields.find(key);
    if (!field) return this.withLines(`${key}: ${scalar(value)}`);
    if (this.fields.text(key) === value) return this;
    const [start, end] = this.valueRange(field);
    const old = this.text.slice(start, end);
    return this.spliced(start, end, (this.text[start - 1] === ':' ? ' ' : '') + scalar(value, old));
  }

  /** Sets a key that is absent or empty. */
  fill(key: string, value: string | null): FrontMatter {
    return this.fields.text(key) === null ? this.set(key, value) : this;
  }

  /** Appends the values that a list lacks, in the style that it has. */
  add(key: string, values: readonly string[]): FrontMatter {
    const field = this.fields.find(key);
    if (!field) return this.withLines(`${key}: []`).add(key, values);
    const present = this.fields.list(key);
    const known = new Set(present);
    const added = [...new Set(values)].filter((value) => !known.has(value));
    if (added.length === 0) return this;
    const eol = lineEndOf(this.text);
    const list = yaml().isSeq<ParsedNode>(field.value) ? field.value : null;
    const last = list?.items.at(-1);
    if (last) {
      const [start, end] = last.range;
      const items = added.map((value) => scalar(value, this.text.slice(start, end)));
      if (list?.flow) return this.spliced(end, end, items.map((item) => `, ${item}`).join(''));
      const dash = /^\s*-\s+/.exec(lineBefore(this.text, start))?.[0] ?? '  - ';
      const at = this.lineEndFrom(end);
      return this.spliced(at, at, items.map((item) => eol + dash + item).join(''));
    }
    // An empty list has no style yet, and one item a line makes the smallest diffs.
    const [start, end] = this.valueRange(field);
    const at = this.lineEndFrom(end);
    const lines = [...present, ...added].map((value) => `${eol}  - ${scalar(value)}`);
    return this.spliced(this.text.slice(0, start).trimEnd().length, at, this.text.slice(end, at) + lines.join(''));
  }

  /** The lines of a key and its value, as written. */
  linesOf(field: Field): string {
    return this.text.slice(field.key.range[0], this.lineEndFrom(this.valueRange(field)[1]));
  }

  without(key: string): FrontMatter {
    const field = this.fields.find(key);
    if (!field) return this;
    const start = field.key.range[0];
    return this.spliced(start, start + this.linesOf(field).length + lineEndOf(this.text).length, '');
  }

  /** Adds lines of YAML at the end. */
  withLines(lines: string): FrontMatter {
    const eol = lineEndOf(this.text);
    if (this.span) return this.spliced(this.span.end, this.span.end, lines + eol);
    return this.spliced(0, 0, `---${eol}${lines}${eol}---${eol}`);
  }

  /** An empty value lies right after its colon. */
  private valueRange({ key, value }: Field): [number, number] {
    const afterColon = this.text.indexOf(':', key.range[1]) + 1;
    if (!value || value.range[0] === value.range[1]) return [afterColon, afterColon];
    return [value.range[0], this.text.slice(0, value.range[1]).trimEnd().length];
  }

  private lineEndFrom(offset: number): number {
    return offset + this.text.slice(offset).search(/[\r\n]|$/);
  }

  private spliced(start: number, end: number, content: string): FrontMatter {
    return new FrontMatter(this.name, splice(this.text, start, end, content));
  }
}

/** Where the YAML of a markdown file lies, and where the rest begins. */
export function spanOf(text: string): { start: number; end: number; bodyStart: number } | null {
  const start = OPENING.exec(text)?.[0].length;
  const closing = start === undefined ? null : CLOSING.exec(text.slice(start));
  if (start === undefined || !closing) return null;
  return { start, end: start + closing.index, bodyStart: start + closing.index + closing[0].length };
}

/** The value as YAML. It is quoted if `model` is, and also where a reader would take it for a number or a keyword. */
function scalar(value: string | null, model = ''): string {
  if (value === null) return '~';
  if (model.startsWith("'") && !/\p{Cc}/u.test(value)) return `'${value.replaceAll("'", "''")}'`;
  const isPlain =
    /^[\p{L}\p{N}_./][\p{L}\p{N}_./@+ -]*(?<! )$/u.test(value) &&
    !/^(?:true|false|yes|no|on|off|null|\.inf|\.nan)$/i.test(value) &&
    (Number.isNaN(Number(value)) || String(Number(value)) === value);
  return isPlain && !model.startsWith('"') ? value : JSON.stringify(value);
}

/** For a file in which `spanOf` finds nothing. */
export function requireClosed(name: string, text: string): null {
  if (!OPENING.test(text)) return null;
  throw new KliqueError(`${name}:1: the front matter is never closed.`, 'End it with a line of "---".');
}
