import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { unlessRefused } from '../../../errors.ts';
import { standingOf } from '../../../plan/forms/status.ts';
import { type Warning, warningAt } from '../../../plan/model.ts';
import { count, indent, paragraphs, someOf } from '../../../text/words.ts';
import type { Source } from '../tracker.ts';
import { Data, memberOf, type Value } from './data.ts';
import { fieldsAsText, itemsAsText, requiredText, text, texts } from './fields.ts';
import { type PlacedRecord, trackerOf } from './form.ts';

const DEFAULT_TAG = 'master';
const FORMAT = 'task-master';

const taskSchema = z.object({ id: text, title: requiredText, status: text, dependencies: texts });

/** task-master's tasks.json: lists of tasks under tags, or in older files one list. */
export const taskMaster = trackerOf({ format: FORMAT, list, done: [{ key: 'status', value: 'done' }] });

function list(source: Source) {
  if (!/\.json$/i.test(source.name)) return null;
  const data = new Data(source.name, source.text);
  const root = data.json();
  // Other programs have a tasks.json too, whose entries have labels or subjects.
  const tags = [...(root.members ?? []), { key: DEFAULT_TAG, value: root }].filter(({ value }) =>
    memberOf(value, 'tasks')?.items?.some((task) => memberOf(task, 'title')),
  );
  const tagged = (topic: string | undefined) => tags.find(({ key }) => topicOf(key) === topic);
  const current = currentTag(source);
  const tag = tagged(source.options.topic) ?? tagged(topicOf(current ?? DEFAULT_TAG)) ?? tagged(FORMAT) ?? tags[0];
  if (!tag) return null;
  const warnings: Warning[] = [];
  const others = tags.filter((other) => other !== tag);
  if (others[0]) {
    const names = others.map(({ key, value }) => `${key} (${count(data.list(value, 'tasks').length, 'task')})`);
    const message = `Only the tag "${tag.key}" is read. Left out: ${someOf(names, 10)}.`;
    warnings.push(warningAt(data.lineAt(others[0].value.start), message, 'Choose with: task-master use-tag NAME'));
  }
  const records = data.list(tag.value, 'tasks').map((task, index) => recordOf(data, task, index, warnings));
  const about = memberOf(tag.value, 'metadata') ?? memberOf(tag.value, 'meta');
  const [project, description] = ['projectName', 'description'].map(
    (key) => about && memberOf(about, key)?.text?.trim(),
  );
  // task-master fills in a description of its own.
  const goal =
    description && !/^(?:tasks for .* context|tasks live here|tag created)/i.test(description) ? description : null;
  const topic = topicOf(tag.key);
  return { title: project || goal || `Tasks of ${tag.key}`, goal, topic, header: goal ?? '', records, warnings };
}

function topicOf(tag: string): string {
  return tag.toLowerCase() === DEFAULT_TAG ? FORMAT : tag;
}

/** The tag that `task-master use-tag` chose. */
function currentTag({ name, files }: Source): string | undefined {
  if (isAbsolute(name) || !/(?:^|\/)\.taskmaster\/tasks\/[^/]+$/.test(name)) return undefined;
  const path = join(name, '../../state.json');
  const state = unlessRefused(() => new Data(path, files.read(path) ?? '{}').json());
  return state ? memberOf(state, 'currentTag')?.text : undefined;
}

/** Subtasks are the steps of their task. */
function recordOf(data: Data, value: Value, index: number, warnings: Warning[]): PlacedRecord {
  const task = data.parse(value, taskSchema, 'this task');
  const id = task.id || String(index + 1);
  const subtasks = data.list(value, 'subtasks').flatMap((part) => {
    const { title, status = null } = part.text ? { title: part.text } : data.parse(part, taskSchema, 'this subtask');
    const standing = standingOf(status);
    if (standing !== 'dropped' && standing !== 'postponed') return { part, title, isDone: standing === 'done' };
    if (standingOf(task.status ?? null) === 'open') {
      const message = `Task ${id} is built without its subtask "${title}" (${status}).`;
      warnings.push(warningAt(data.lineAt(part.start), message, 'To have it built, give it the status "pending".'));
    }
    return [];
  });
  const steps = subtasks.map(({ part, title, isDone }) =>
    paragraphs(`- [${isDone ? 'x' : ' '}] ${title}`, indent(fieldsAsText(part, ['title']))),
  );
  const strategy = itemsAsText(memberOf(value, 'testStrategy'));
  return {
    id,
    title: task.title,
    line: data.lineAt(value.start),
    status: task.status ?? null,
    after: task.dependencies,
    body: paragraphs(
      fieldsAsText(value, ['title', 'subtasks']),
      steps.length > 0 && '**Subtasks:** those that are ticked are done already.',
      ...steps,
    ),
    acceptance: strategy,
    verify: strategy,
    values: [value, ...subtasks.map(({ part }) => part)],
  };
}
