import type { Node } from 'jsonc-parser';
import type { ParsedNode } from 'yaml';
import type * as z from 'zod';
import { KliqueError } from '../../../errors.ts';
import { firstFrom } from '../../../plan/markdown/lines.ts';
import { membersOf, parseJsonc } from '../../../text/jsonc.ts';
import { clip } from '../../../text/words.ts';
import { yaml } from '../editing/yaml.ts';
import { CORRECT_IT } from '../tasks-json/syntax.ts';

const MAX_DEPTH = 50;

/** A value of a JSON or YAML file, and its place there. Every single value is text, so `1` and `"1"` are one id. */
export interface Value {
  start: number;
  end: number;
  text?: string;
  items?: Value[];
  members?: Member[];
}

interface Member {
  key: string;
  start: number;
  value: Value;
}

/** The data of a file, which can say on which line a value is. */
export class Data {
  private lineEnds: number[] | undefined;

  constructor(
    private readonly name: string,
    readonly text: string,
  ) {}

  lineAt(offset: number): number {
    this.lineEnds ??= Array.from(this.text.matchAll(/\r\n|\n|\r/g), ({ index }) => index);
    return firstFrom(this.lineEnds, offset, (end) => end) + 1;
  }

  json(): Value {
    const root = this.withinDepth(() => parseJsonc(this.text, (offset, message) => this.problem(offset, message)));
    return this.fromJson(root, 0);
  }

  /** `masked` is the YAML with its offsets kept. A plain value is taken from the file itself, as it is written there. */
  yaml(masked: string): Value {
    const options = { schema: 'failsafe', prettyErrors: false, uniqueKeys: false } as const;
    const { contents, errors } = this.withinDepth(() => yaml().parseDocument(masked, options));
    if (errors[0]) throw this.problem(errors[0].pos[0], `this is not valid YAML (${errors[0].message}).`);
    return this.fromYaml(contents, 0, 0);
  }

  /** The schema sees keys in lower case, with no dashes or underscores. */
  parse<T>(value: Value, schema: z.ZodType<T>, what: string): T {
    const parsed = schema.safeParse(plainOf(value));
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const key = issue?.path[0];
    const member = value.members?.find((other) => keyOf(other.key) === key);
    if (key === undefined) throw this.problem(value.start, `${what} must be a set of keys and values.`);
    if (!member) throw this.problem(value.start, `${what} has no "${String(key)}".`);
    const found = clip(this.text.slice(member.value.start, member.value.end).replace(/\s+/g, ' '), 60);
    throw this.problem(member.start, `"${member.key}" is ${found || 'empty'}, but must be ${issue?.message}.`);
  }

  /** The items of the list under a key. An absent or empty key has none. */
  list(parent: Value, key: string): Value[] {
    const value = memberOf(parent, key);
    if (value?.text || value?.members) throw this.problem(value.start, `"${key}" must be a list.`);
    return value?.items ?? [];
  }

  private problem(offset: number, cause: string): KliqueError {
    return new KliqueError(`${this.name}:${this.lineAt(offset)}: ${cause}`, CORRECT_IT);
  }

  private withinDepth<T>(parse: () => T): T {
    try {
      return parse();
    } catch (error) {
      throw error instanceof RangeError ? this.tooDeep(0) : error;
    }
  }

  private tooDeep(offset: number): KliqueError {
    return this.problem(offset, `its values are nested more than ${MAX_DEPTH} deep.`);
  }

  private fromJson(node: Node, depth: number): Value {
    const place = { start: node.offset, end: node.offset + node.length };
    if (depth > MAX_DEPTH) throw this.tooDeep(place.start);
    const inner = (child: Node) => this.fromJson(child, depth + 1);
    if (node.type === 'array') return { ...place, items: node.children?.map(inner) ?? [] };
    if (node.type !== 'object') return node.type === 'null' ? place : { ...place, text: String(node.value) };
    const members = membersOf(node).map(({ key, offset, value }) => ({ key, start: offset, value: inner(value) }));
    return { ...place, members };
  }

  private fromYaml(node: ParsedNode | null, offset: number, depth: number): Value {
    const [start = offset, end = offset] = node?.range ?? [];
    if (depth > MAX_DEPTH) throw this.tooDeep(start);
    const inner = (child: ParsedNode | null, at: number) => this.fromYaml(child, at, depth + 1);
    if (yaml().isSeq<ParsedNode>(node)) return { start, end, items: node.items.map((item) => inner(item, start)) };
    if (yaml().isMap<ParsedNode, ParsedNode | null>(node)) {
      const members = node.items.map(({ key, value }) => ({
        key: String(key),
        start: key.range[0],
        value: inner(value, key.range[1]),
      }));
      return { start, end, members };
    }
    if (!yaml().isScalar(node)) return { start, end };
    if (node.type !== 'PLAIN') return { start, end, text: String(node.value) };
    const written = this.text.slice(start, end).replace(/\s+/g, ' ');
    return /^(?:~|null|)$/i.test(written)
      ? { start, end }
      : { start, end, text: written.replace(/^"(.*)"$|^'(.*)'$/, '$1$2') };
  }
}

/** Keys match in any letter case, with or without dashes and underscores. Of two, the last counts. */
export function memberOf({ members }: Value, key: string): Value | undefined {
  return members?.findLast((member) => keyOf(member.key) === keyOf(key))?.value;
}

export function keyOf(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

function plainOf({ text, items, members }: Value): unknown {
  if (members) return Object.fromEntries(members.map(({ key, value }) => [keyOf(key), plainOf(value)]));
  return items?.map(plainOf) ?? text?.trim() ?? null;
}
