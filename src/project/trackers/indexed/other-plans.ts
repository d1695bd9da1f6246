import { posix } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { readPlan } from '../../../plan/read.ts';
import { firstLine } from '../../../text/words.ts';
import { Board } from '../backlog/board.ts';
import { declaredFormat } from '../editing/front-matter.ts';
import { linesUnder, withoutMarkup } from '../editing/markdown-lines.ts';
import { readLocalTasks } from '../local-markdown/tasks.ts';
import type { Files } from '../tracker.ts';
import { type PlanIndex, readIndex } from './plan-index.ts';

const ARROW = /→|->|=>/;
const SETTLED = /^~~|satisfied[ _]externally|^(?:none|n\/a|no (?:external )?dependencies)\b(?!-|:)/i;

/** The plan's external dependencies that are not met, each in a sentence. */
export function unmetDependencies(index: PlanIndex, files: Files): string[] {
  return [...listedDependencies(index), ...frontMatterDependencies(index)].flatMap(({ topic, what, ids }) => {
    const subject = what ? `${topic} (${what})` : topic;
    if (ids.length === 0) return [`${subject} is not linked to a task yet.`];
    return ids.flatMap((id) => {
      const reason = whyUnmet(index, files, topic, id);
      return reason ? [`${subject}: ${reason}`] : [];
    });
  });
}

/** Why a task of another topic's plan does not count as done. Null when it is done. */
export function whyUnmet({ name }: PlanIndex, files: Files, topic: string, id: string): string | null {
  const { dir, base } = posix.parse(name);
  const path = base === 'plan.md' ? posix.join(dir, '..', topic, base) : posix.join(dir, `${topic}.md`);
  try {
    const text = files.read(path);
    if (text === null) return `there is no plan at ${path}, so ${id} cannot be done.`;
    const isDone = isDoneIn(path, text, files, id);
    if (isDone === undefined) return `klique finds no task ${id} in ${path}.`;
    return isDone ? null : `task ${id} of ${path} is not done.`;
  } catch (error) {
    // Another plan's fault must not make this one unreadable.
    if (!(error instanceof KliqueError)) throw error;
    return `klique cannot tell whether ${id} is done. ${firstLine(error.message)}`;
  }
}

/** Looks at the one task alone, since two plans may wait for each other. */
function isDoneIn(path: string, text: string, files: Files, id: string): boolean | undefined {
  const isWanted = (task: { id: string }) => task.id.toLowerCase() === id.toLowerCase();
  const format = declaredFormat(text);
  if (format === 'backlog-md') return new Board(files).card(id)?.isDone;
  const index = format === 'local-markdown' ? readIndex(path, text) : null;
  if (!index?.rows.length) return readPlan(text, { shallow: true }).tasks.find(isWanted)?.done;
  const [task] = readLocalTasks(index, files, index.rows.filter(isWanted));
  return task && [task.inTable, task.inFile].includes('completed');
}

/** After an arrow, "(resolved)" only says that the dependency is linked to a task. The task may still be open. */
function listedDependencies({ lines }: PlanIndex) {
  const items = linesUnder(lines, /^external dependencies\b/i).flatMap(({ text, isLiteral }) => {
    const [, indent = '', item] =
      (!isLiteral && /^(\s*)(?:[-*+]|\d+[.)])\s+(?!\s|\[x\])(?:\[ \]\s)?(.*)/i.exec(text)) || [];
    // An indented item with no task of its own is a note on the one above.
    return item && (indent.length < 2 || ARROW.test(item)) && !SETTLED.test(item) ? [item] : [];
  });
  return items.flatMap((item) => {
    const parts = withoutMarkup(item).split(ARROW);
    const target = parts.length > 1 ? (parts.pop() ?? '') : '';
    const [topic = '', ...what] = parts.join('→').split(/[:：]/);
    const words = target.replace(/\([^()]*\)/g, '').match(/[\p{L}\p{N}_-]+(?:\.\d+)*/gu) ?? [];
    const ids = words.filter((word) => /\d/.test(word));
    if (ids.length === 0 && /\(resolved\b/i.test(item)) return [];
    return [{ topic: topic.trim(), what: what.join(':').trim(), ids }];
  });
}

function frontMatterDependencies({ fields }: PlanIndex) {
  return fields.records('external_dependencies').flatMap((record) => {
    const id = record.get('task_id');
    if (SETTLED.test(record.get('state') ?? '')) return [];
    const topic = record.get('topic') ?? 'A dependency';
    return { topic, what: record.get('description') ?? '', ids: id ? [id] : [] };
  });
}
