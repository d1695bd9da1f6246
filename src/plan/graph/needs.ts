import { clip } from '../../text/words.ts';
import type { Plan, Task } from '../model.ts';
import { batchesOf } from './batches.ts';
import { FileIndex } from './file-index.ts';
import { NameIndex } from './name-index.ts';

/** A task's need of an earlier one, which is at `index` in the plan. `via` is the file or the name that links them. */
export interface Link {
  index: number;
  kind: 'stated' | 'file' | 'name' | 'mention';
  via: string | null;
}

export interface TaskNeeds {
  /** In the plan's order, and at most one to a task. */
  links: Link[];
  /** It also needs this many tasks from the plan's start, since its text gives no reason to go ahead of them. */
  barrier: number;
  /** The links are few enough to store, and all that it needs. Otherwise the plan's order and its batches decide. */
  isListed: boolean;
}

/** Guesses fill a list up to this length. A task with more needs that are certain is left to the plan's order. */
export const MAX_LINKS = 16;
/** A text that names more tasks than this is giving an overview. */
const MAX_MENTIONS = 2;
const MAX_VIA_CHARS = 120;
const ONLY_READS = /^(?:verify|check|inspect|review|read|reference|run|note)\b/;

const inferred = new WeakMap<Plan, TaskNeeds[]>();

/** What each task needs of those before it, in step with `plan.tasks`. It is worked out once for a plan. */
export function needsOf(plan: Plan): TaskNeeds[] {
  const needs = inferred.get(plan) ?? infer(plan);
  inferred.set(plan, needs);
  return needs;
}

function infer(plan: Plan): TaskNeeds[] {
  const { tasks, groups, format } = plan;
  const batches = batchesOf(plan);
  const indexes = new Map(tasks.map(({ address }, index) => [address, index]));
  const firstOfWaves = tasks.findIndex(({ group }) => groups[group ?? -1]?.kind === 'wave');
  const [files, names] = [new FileIndex(), new NameIndex()];
  const readsNames = tasks.some((task, index) => task.files.length > 0 && batches[index] !== '*');
  let batchStart = 0;
  return tasks.map((task, index) => {
    const batch = batches[index] ?? null;
    if (batch === null || batch !== batches[index - 1]) batchStart = index;
    const linksTo = (addresses: readonly string[], kind: Link['kind']) =>
      addresses.map((address) => ({ index: indexes.get(address) ?? index, kind, via: null }));
    const hasOwnWork = changesFiles(task, files);
    const certain = distinct([...linksTo(task.dependsOn, 'stated'), ...files.add(task, index)], index);
    const used = readsNames ? names.add(task, index) : [];
    const isShort = certain.length <= MAX_LINKS;
    if (batch === '*') return { links: certain.sort(inOrder), barrier: 0, isListed: isShort };

    const isOrderStated = format === 'backlog-md' || (firstOfWaves >= 0 && index >= firstOfWaves);
    if (isOrderStated || !hasOwnWork || !isShort)
      return { links: certain.sort(inOrder), barrier: batchStart, isListed: false };

    const mentioned = task.refersTo.length <= MAX_MENTIONS ? linksTo(task.refersTo, 'mention') : [];
    // The plan says that the tasks of a batch are independent. Of the rest, the latest are the likeliest to be missing.
    const likeliest = [...used, ...mentioned].filter((link) => link.index < batchStart).sort((a, b) => inOrder(b, a));
    const links = distinct([...certain, ...likeliest], index).slice(0, MAX_LINKS);
    return { links: links.sort(inOrder), barrier: 0, isListed: true };
  });
}

/** A closing "verify everything" lists no file, or only files to look at and tests that earlier tasks wrote. */
function changesFiles({ files }: Task, earlier: FileIndex): boolean {
  return files.some(
    ({ action, path, optional }) => !optional && !ONLY_READS.test(action) && !(action === 'test' && earlier.has(path)),
  );
}

/** The first link to each task before `end`. */
function distinct(links: readonly Link[], end: number): Link[] {
  const firsts = new Map<number, Link>();
  for (const { index, kind, via } of links) {
    if (index < end && !firsts.has(index)) firsts.set(index, { index, kind, via: via && clip(via, MAX_VIA_CHARS) });
  }
  return [...firsts.values()];
}

function inOrder(a: Link, b: Link): number {
  return a.index - b.index;
}
