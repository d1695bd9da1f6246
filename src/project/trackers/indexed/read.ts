import { isAbsolute } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import type { Plan, ReadOptions, Task, Warning } from '../../../plan/model.ts';
import { readPlan } from '../../../plan/read.ts';
import type { FrontMatter } from '../editing/front-matter.ts';
import { type Line, linesOf, linesUnder, textOf } from '../editing/markdown-lines.ts';
import type { Files, Source } from '../tracker.ts';
import { unmetDependencies } from './other-plans.ts';
import { type PlanIndex, readIndex } from './plan-index.ts';
import type { Row } from './task-table.ts';

const PART_OF_A_TASK = /^(?:goal|description|problem|acceptance criteria|implementation|context)$/i;

/** What a tracker knows of a task. The rest is read from its file. */
export interface Entry extends Pick<Task, 'group' | 'done' | 'dependsOn'> {
  row: Pick<Row, 'id' | 'name' | 'edgeCases' | 'line'>;
  file: FrontMatter | null;
  /** Reasons why it cannot start, each a sentence. */
  holds: string[];
  warnings: string[];
}

/** Gives the tasks in the order in which they are to be built. */
type ListTasks = (index: PlanIndex, files: Files) => Entry[];

/** Reads a plan whose tables name tasks that have files of their own. */
export function readIndexedPlan(source: Source, format: string, list: ListTasks): Plan {
  const { name, text, files, options } = source;
  const index = readIndex(name, text);
  if (index.rows.length === 0) {
    // A plan of these formats may also have no tables, and hold its tasks itself.
    return { ...readPlan(text, options), topic: index.topic };
  }
  if (isAbsolute(name)) {
    const cause = `${name} lies outside this repository, and a ${format} plan has its tasks in other files.`;
    throw new KliqueError(cause, "Run klique in the plan's own repository.");
  }
  const entries = list(index, files);
  const warnings = entries.flatMap(({ row, warnings }) => warnings.map((message) => ({ line: row.line, message })));
  const { fields } = index;
  const header = textOf(index.header);
  const opening = readPlan(textOf(index.header.filter(({ isLiteral }) => !isLiteral)), options);
  const validation = textOf(linesUnder(index.lines, /^validation commands\b/i));
  const readings = entries.map((entry) => readEntry(entry, validation, options));
  const ids = new Map(entries.map(({ row }) => [row.id.toLowerCase(), row.id]));
  const specifications = [...fields.list('specification'), ...fields.list('cross_cutting_specs')];
  const linked = readings.flatMap(({ documents }) => documents);
  return {
    ...opening,
    header,
    closing: textOf(index.closing),
    format,
    topic: index.topic,
    waitsFor: unmetDependencies(index, files),
    groups: index.phases.map(({ openBoxes, ...group }) => group),
    tasks: readings.map(({ task }) => ({ ...task, refersTo: mentions(task, ids) })),
    documents: [...new Set([...specifications, ...opening.documents, ...linked])],
    warnings: [...indexWarnings(index), ...warnings].sort((a, b) => a.line - b.line),
  };
}

/** The first heading, unless it is that of a part such as Goal. */
function titleLine(lines: readonly Line[]): Line | undefined {
  const first = lines.find(({ heading }) => heading);
  const level = first?.heading?.level;
  const isAlone = lines.filter(({ heading }) => heading?.level === level).length === 1;
  const isPart = PART_OF_A_TASK.test(first?.heading?.text ?? '');
  return level === 1 || (isAlone && !isPart) ? first : undefined;
}

function readEntry(entry: Entry, validation: string, options: ReadOptions): { task: Task; documents: string[] } {
  const { row, file, group, done, dependsOn, holds } = entry;
  const all = linesOf(file?.body ?? '');
  const heading = titleLine(all);
  const title = (file?.fields.text('title') || heading?.heading?.text || row.name || row.id).replace(/\s+/g, ' ');
  // The marks around backlog's sections would cut a list off from its label.
  const lines = all.filter(
    (line) => line !== heading && (line.isLiteral || !/^<!-- [A-Z_:]+:(?:BEGIN|END) -->\s*$/.test(line.text)),
  );
  const edgeCases = /^(?:none|n\/a|[-–—]*)$/i.test(row.edgeCases) ? '' : `Edge cases: ${row.edgeCases}`;
  // The file is read as one task under a made-up heading. Its own headings become labels, so that none ends the task.
  const labelled = lines.map(({ heading, text }) =>
    heading ? `\n**${heading.text.replace(/^([^:]*)$/, '$1:')}**` : text,
  );
  const shared = validation && `## Validation Commands\n\n${validation}\n\n`;
  const { tasks, documents } = readPlan(`${shared}### Task 1: Untitled\n\n${labelled.join('\n')}\n`, options);
  const [read] = tasks;
  if (!read) throw new KliqueError(`${file?.name ?? row.id} cannot be read as a task.`, 'Close its code fences.');
  const task: Task = {
    ...read,
    id: row.id,
    address: row.id,
    title,
    line: row.line,
    group,
    done,
    hold: done ? null : holds.join(' ') || null,
    dependsOn,
    acceptance: read.acceptance.map((criterion) => criterion.replace(/^#\d+\s+/, '')),
    text: [`# ${title}`, textOf(lines), edgeCases].filter(Boolean).join('\n\n'),
  };
  return { task, documents };
}

function mentions({ id, text }: Task, ids: ReadonlyMap<string, string>): string[] {
  const words = text.toLowerCase().match(/\p{L}[\p{L}\p{N}_-]*(?:\.\d+)*/gu) ?? [];
  return [...new Set(words.flatMap((word) => ids.get(word) ?? []))].filter((other) => other !== id);
}

function indexWarnings({ fields, phases, rows }: PlanIndex): Warning[] {
  const status = fields.text('status');
  const unfinished = `The plan's status is ${status ? `"${status}"` : 'missing'}, not "concluded": its planning may be unfinished.`;
  const filled = new Set(rows.map(({ phase }) => phase));
  const empty = phases.filter((_, index) => !filled.has(index));
  const warnings = empty.map(({ id, line }) => ({ line, message: `Phase ${id} lists no tasks.` }));
  if (status?.toLowerCase() !== 'concluded') warnings.unshift({ line: fields.lineOf('status'), message: unfinished });
  return warnings;
}
