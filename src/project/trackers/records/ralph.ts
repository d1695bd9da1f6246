import * as z from 'zod';
import { standingOf } from '../../../plan/forms/status.ts';
import type { Source } from '../tracker.ts';
import { Data, memberOf, type Value } from './data.ts';
import { fieldsAsText, itemsAsText, text, texts } from './fields.ts';
import { type PlacedRecord, trackerOf } from './form.ts';

const STORIES = ['userstories', 'stories'];
/** Ralph's offshoots use these keys too, and so do other programs. */
const OTHER_LISTS = ['features', 'tasks', 'items'];
const PRIORITIES = ['critical', 'high', 'medium', 'low'];

const storySchema = z.object({
  id: text,
  title: text,
  name: text,
  description: text,
  passes: z.stringbool('true or false').nullish(),
  status: text,
  completed: text,
  done: text,
  priority: text,
  dependencies: texts,
  dependson: texts,
  blockedby: texts,
});

/** Ralph's prd.json: user stories, built by priority, each with `passes`. */
export const ralph = trackerOf({
  format: 'ralph',
  list,
  done: [
    { key: 'passes', value: true },
    { key: 'status', value: 'done' },
    { key: 'completed', value: true },
    { key: 'done', value: true },
  ],
});

function list({ name, text: source }: Source) {
  if (!/\.json$/i.test(name)) return null;
  const data = new Data(name, source);
  const root = data.json();
  const hasPasses = (value: Value | undefined) => value?.items?.some((item) => memberOf(item, 'passes'));
  const key = STORIES.find((one) => memberOf(root, one)) ?? OTHER_LISTS.find((one) => hasPasses(memberOf(root, one)));
  const stories = key ? data.list(root, key) : hasPasses(root) && root.items;
  if (!stories) return null;
  const [branch, project, goal] = ['branchName', 'project', 'description'].map((one) =>
    memberOf(root, one)?.text?.trim(),
  );
  const topic = branch?.split('/').at(-1) || project || null;
  const header = fieldsAsText(root, [key ?? '', 'branchname']);
  const records = stories.map((story, index) => recordOf(data, story, index));
  const title = [project, topic !== project && topic].filter(Boolean).join(': ') || null;
  return { title, goal: goal || null, topic, header, records, warnings: [] };
}

function recordOf(data: Data, value: Value, index: number): PlacedRecord {
  const story = data.parse(value, storySchema, 'this story');
  const acceptance = itemsAsText(memberOf(value, 'acceptanceCriteria') ?? memberOf(value, 'acceptance'));
  return {
    id: story.id || String(index + 1),
    title: story.title || story.name || story.description || '',
    line: data.lineAt(value.start),
    status: statusOf(story),
    rank: rankOf(story.priority ?? ''),
    after: [...story.dependencies, ...story.dependson, ...story.blockedby],
    body: fieldsAsText(value, ['title', 'name', 'completed', 'done']),
    acceptance,
    verify: acceptance,
    values: [value],
  };
}

/** Only `passes` says that a story is done, if it is there. A status may still set the story aside. */
function statusOf({ passes, status = null, completed, done }: z.infer<typeof storySchema>): string | null {
  const isFlagged = passes ?? [completed, done].includes('true');
  if (isFlagged) return 'done';
  return typeof passes === 'boolean' && standingOf(status) === 'done' ? null : status;
}

/** 1 goes first, as do "P1" and "high". */
function rankOf(priority: string): number | undefined {
  const number = /-?\d+(?:\.\d+)?/.exec(priority)?.[0];
  const place = PRIORITIES.indexOf(priority.toLowerCase());
  return number ? Number(number) : place >= 0 ? place : undefined;
}
