import { idOf, planOfRecords, type RecordList, recordTitle, type TaskRecord } from '../../../plan/forms/records.ts';
import { standingOf } from '../../../plan/forms/status.ts';
import { lineBefore, lineEndOf, splice } from '../../../text/offsets.ts';
import { editPlan } from '../editing/plan-file.ts';
import { filesIn } from '../files.ts';
import type { RecordTracker, Source } from '../tracker.ts';
import { memberOf, type Value } from './data.ts';

/** A form of plan that is a list of records in JSON or YAML, each with a key that says whether it is done. */
interface Form {
  format: string;
  /** Null when the file is not of this form. */
  list(source: Source): (RecordList & { records: PlacedRecord[] }) | null;
  /** The first of these keys that a record has is set, or else the very first is added. */
  done: readonly [Mark, ...Mark[]];
}

/** A key of a record, and its value once the record is done. */
interface Mark {
  key: string;
  value: string | true;
}

export interface PlacedRecord extends TaskRecord {
  /** The record in its file, and any parts of it that are done with it. */
  values: Value[];
}

export function trackerOf({ format, list, done }: Form): RecordTracker {
  return {
    format,
    read(source) {
      const found = list(source);
      return found && planOfRecords(format, found, source.options);
    },
    markStarted: async () => [],
    async markDone(marking) {
      const { worktree, name, plan, task } = marking;
      return editPlan(marking, (text) => {
        const source = { name, text, files: filesIn(worktree), options: { topic: plan.topic ?? undefined } };
        const records: PlacedRecord[] = list(source)?.records ?? [];
        // Ids get used again for other work, so the title has to agree.
        const namesakes = records.filter((record) => recordTitle(record) === task.title);
        const use = Number(task.address.split('@')[1] ?? 1);
        const byId = records.filter(({ id }) => idOf(id) === task.id)[use - 1];
        const record = namesakes.length === 1 ? namesakes[0] : namesakes.find((other) => other === byId);
        // The last goes first, so that the offsets of the others hold.
        const edits = record?.values
          .flatMap((value) => editOf(text, value, done) ?? [])
          .sort((a, b) => b.start - a.start);
        return edits?.reduce((edited, { start, end, content }) => splice(edited, start, end, content), text) ?? null;
      });
    },
  };
}

/** What marks a record as done, in the style of the file. Null when there is nothing to do. */
function editOf(text: string, record: Value, marks: Form['done']) {
  const { key, value } = marks.find((mark) => memberOf(record, mark.key)) ?? marks[0];
  const last = record.members?.at(-1);
  const old = memberOf(record, key);
  if (!last || (old?.text && standingOf(old.text) === 'done')) return null;
  const isJson = text[record.start] === '{' && text[last.start] === '"';
  const quote = /^["']/.exec(old ? text.slice(old.start, old.end) : '')?.[0] ?? (isJson && value !== true ? '"' : '');
  const written = `${quote}${value}${quote}`;
  if (old) return { ...old, content: old.start === old.end && text[old.start - 1] === ':' ? ` ${written}` : written };
  const isFlow = text[record.start] === '{';
  const before = lineBefore(text, last.start);
  const gap = isFlow && before.trim() !== '' ? ' ' : lineEndOf(text) + before.replace(/\S/g, ' ');
  const content = `${isJson ? `"${key}"` : key}: ${written}${isFlow ? ',' : ''}${gap}`;
  return { start: last.start, end: last.start, content };
}
