import * as z from 'zod';
import { KliqueError } from '../../../errors.ts';
import { addValidation } from '../../../plan/checks/validation.ts';
import { uncoveredWarnings } from '../../../plan/forms/uncovered.ts';
import { SPLIT_IT } from '../../../plan/limits.ts';
import { scanLines } from '../../../plan/markdown/scan.ts';
import { CURSOR, type Warning } from '../../../plan/model.ts';
import { paragraphs } from '../../../text/words.ts';
import { requireClosed, spanOf } from '../editing/front-matter.ts';
import type { RecordTracker, Source } from '../tracker.ts';
import { Data, memberOf, type Value } from './data.ts';
import { fieldsAsText, text, texts } from './fields.ts';
import { type PlacedRecord, trackerOf } from './form.ts';

/** YAML is slow to parse. */
const MAX_YAML_CHARS = 1024 * 1024;

const todoSchema = z.object({ id: text, content: text, title: text, status: text, dependencies: texts });

/** The start of a line whose value may be a sentence. One in brackets is a list, unless its key is known to hold text. */
const SENTENCE = /^( *)(- +)?(?:(?:content|overview|name|title):[ \t]+(?=\S)|(?!id:|status:)\w+:[ \t]+(?=[^\s[{#]))/i;
const WELL_FORMED =
  /^(?:[|>][+\d-]{0,2}\s*\n|(?:"(?:[^"\\]|\\[ "/\\abefnrtvxuU0\r\n])*"|'(?:[^']|'')*')\s*(?:#[^\n]*\s*)?$)/;

const tracker = trackerOf({ format: CURSOR, list, done: [{ key: 'status', value: 'completed' }] });

/** Cursor's plans: `todos` in the front matter, over a text that says how. */
export const cursor: RecordTracker = {
  ...tracker,
  read(source) {
    const plan = tracker.read(source);
    if (plan && !source.options.shallow) {
      addValidation(plan.tasks, scanLines(source.text).lines, source.options, plan.warnings);
    }
    return plan;
  },
};

function list({ name, text: source }: Source) {
  if (!/^\s*---/.test(source)) return null;
  const span = spanOf(source);
  // A plan with an empty list is read as markdown, whatever else its front matter holds.
  const hasTodos = /^[ -]{0,12}["']?todos["']? ?:(?![ \t]*\[[ \t]*\])/im.test(source.slice(0, span?.end));
  if (!hasTodos) return null;
  if (!span) return requireClosed(name, source);
  if (span.end > MAX_YAML_CHARS) throw new KliqueError(`${name} has front matter over the limit of 1 MB.`, SPLIT_IT);
  const data = new Data(name, source);
  const root = data.yaml(`${' '.repeat(span.start - 1)}\n${masked(source.slice(span.start, span.end))}`);
  // A project has its todos in phases.
  const phases = root.members?.flatMap(({ value }) => value.items?.filter((item) => memberOf(item, 'todos')) ?? []);
  const todos = [root, ...(phases ?? [])].flatMap((parent) => data.list(parent, 'todos'));
  const records = todos.map((todo, index) => recordOf(data, todo, index));
  if (records.every(({ title }) => title === '')) return null;
  const { lines } = scanLines(source);
  const heading = lines.find((line) => line.heading?.level === 1)?.heading?.text;
  const goal = memberOf(root, 'overview')?.text?.trim() || null;
  const warnings: Warning[] = uncoveredWarnings(lines, records);
  const body = source.slice(span.bodyStart).replace(/\r\n?/g, '\n').trim();
  const title = memberOf(root, 'name')?.text?.trim() || heading || null;
  return { title, goal, topic: null, header: paragraphs(body, goal && `**Overview:** ${goal}`), records, warnings };
}

function recordOf(data: Data, todo: Value, index: number): PlacedRecord {
  const place = { line: data.lineAt(todo.start), values: [todo] };
  if (todo.text) return { ...place, id: String(index + 1), title: todo.text, status: null };
  const { id, content, title, status, dependencies } = data.parse(todo, todoSchema, 'this todo');
  const body = fieldsAsText(todo, [content ? 'content' : 'title']);
  const words = content || title || '';
  return { ...place, id: id || String(index + 1), title: words, status: status ?? null, after: dependencies, body };
}

/** Models write sentences into YAML without quotes. This hides their colons, hashes and quotes from the parser. */
function masked(yaml: string): string {
  const lines = yaml
    .replace(/\u00a0/g, ' ')
    .replace(/\r(?!\n)/g, '\n')
    .split('\n');
  const result: string[] = [];
  for (let at = 0; at < lines.length; ) {
    const [key, indent = '', dash = ''] = SENTENCE.exec(lines[at] ?? '') ?? [];
    const isUnder = (line = '-') => line.trim() === '' || line.search(/\S/) > indent.length + dash.length;
    const start = at++;
    while (key && isUnder(lines[at])) at++;
    const whole = lines.slice(start, at).join('\n');
    const value = whole.slice(key?.length);
    result.push(key && !WELL_FORMED.test(value) ? key + value.replace(/\S/g, 'x') : whole);
  }
  return result.join('\n');
}
