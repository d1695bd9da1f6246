import type { Pair, ParsedNode } from 'yaml';
import { KliqueError } from '../../../errors.ts';
import { lineAt } from '../../../text/offsets.ts';
import { yaml } from './yaml.ts';

export type Field = Pair<ParsedNode, ParsedNode | null>;

const CURE = 'Correct it and try again. klique has not changed the file.';

/** The top-level keys of some YAML in a file, in any letter case. Every value is text: `1.10` is not `1.1`. */
export class Fields {
  readonly all: Field[];

  /** Only `start` to `end` of the text is YAML, but ranges and lines count from the file's beginning. */
  constructor(
    private readonly name: string,
    private readonly source: string,
    start = 0,
    end = source.length,
  ) {
    // Every replacement keeps the length, so that offsets hold for the file.
    const padded = `${' '.repeat(Math.max(start - 1, 0))}${start > 0 ? '\n' : ''}${source.slice(start, end)}`;
    const clean = padded.replace(/\u00a0/g, ' ').replace(/\r(?!\n)/g, '\n');
    const { contents, errors } = yaml().parseDocument(clean, { schema: 'failsafe', prettyErrors: false });
    // `assignee: @name` is not YAML, but it is common and means what it seems to.
    const error = errors.find(({ code }) => code !== 'BAD_SCALAR_START');
    if (error) throw this.problem(error.pos[0], `this is not valid YAML (${error.message}).`);
    if (contents && (!yaml().isMap(contents) || contents.flow)) {
      throw this.problem(contents.range[0], 'expected lines of the form "key: value".');
    }
    this.all = contents?.items ?? [];
  }

  find(key: string): Field | undefined {
    return this.all.find((field) => keyOf(field) === key.toLowerCase());
  }

  /** Null when the key is absent, empty or `~`. */
  text(key: string): string | null {
    const value = this.find(key)?.value;
    return value ? this.textOf(value, `"${key}" must be a single value.`) : null;
  }

  /** A single value counts as a list of one. */
  list(key: string): string[] {
    const value = this.find(key)?.value;
    const items = yaml().isSeq<ParsedNode>(value) ? value.items : value ? [value] : [];
    return items.flatMap((item) => this.textOf(item, `"${key}" must be a list of plain values.`) ?? []);
  }

  /** A list whose items have keys of their own. Only their single values are given. */
  records(key: string): Map<string, string | null>[] {
    const value = this.find(key)?.value;
    return (yaml().isSeq<ParsedNode>(value) ? value.items : []).map((item) => {
      const cause = `each item of "${key}" must have lines of the form "key: value".`;
      if (!yaml().isMap<ParsedNode, ParsedNode | null>(item)) throw this.problem(item.range[0], cause);
      const singles = item.items.filter((field) => yaml().isScalar(field.value));
      return new Map(singles.map((field) => [keyOf(field), field.value && this.textOf(field.value, cause)]));
    });
  }

  lineOf(key: string): number {
    return lineAt(this.source, this.find(key)?.key.range[0] ?? 0);
  }

  problem(offset: number, cause: string): KliqueError {
    return new KliqueError(`${this.name}:${lineAt(this.source, offset)}: ${cause}`, CURE);
  }

  private textOf(node: ParsedNode, cause: string): string | null {
    if (!yaml().isScalar(node)) throw this.problem(node.range[0], cause);
    const text = String(node.value ?? '').trim();
    return text === '' || (node.type === 'PLAIN' && /^(?:~|null)$/i.test(text)) ? null : text;
  }
}

export function keyOf({ key }: Field): string {
  return String(key).trim().toLowerCase();
}
