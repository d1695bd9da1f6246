import type { Task as PlanTask } from '../plan/model.ts';
import { oneLine, said } from '../text/printable.ts';
import { bullets, clip, paragraphs, someOf } from '../text/words.ts';
import { ancestorsOf, deliveryOf } from '../workflow/delivery/deliveries.ts';
import { tasksUnder } from '../workflow/parallel/bases.ts';
import { nameOf } from '../workflow/queries.ts';
import type { ActiveTask, Run, Task } from '../workflow/state.ts';
import { lackingIn } from '../workflow/task/missing-work.ts';
import type { BriefInput } from './input.ts';
import { fileList } from './markdown.ts';

const MAX_LISTED = 20;
/** So many of the listed tasks are given with their files and their last fix. */
export const MAX_DETAILED = 6;
const MAX_FILES = 8;
const MAX_SKIPPED = 30;

/** The tasks whose work this one builds on: first those it names, then those it shares a file with, then the newest. */
export function earlierTasks(run: Run, own: ActiveTask, { refersTo }: PlanTask): Task[] {
  const under = tasksUnder(run, own.work.on);
  const delivery = deliveryOf(run, own);
  const below = [delivery, ...ancestorsOf(run, delivery), ...run.deliveries.filter(({ merged }) => merged)];
  const inBase = new Set(below.map(({ id }) => id));
  const [named, paths] = [new Set([...own.depends_on, ...refersTo]), new Set(own.paths)];
  const rankOf = (task: Task) => {
    if (under.has(task) || named.has(task.address)) return 0;
    if (task.paths.some((path) => paths.has(path))) return 1;
    return task.delivery === own.delivery ? 2 : 3;
  };
  const isDone = (task: Task) =>
    task.phase === 'done' &&
    !task.stale &&
    !own.work.lacks.includes(task.key) &&
    (!task.commit || inBase.has(task.delivery));
  return run.tasks
    .filter((task) => under.has(task) || isDone(task))
    .map((task) => ({ task, rank: rankOf(task) }))
    .reverse()
    .sort((a, b) => a.rank - b.rank)
    .map(({ task }) => task);
}

export function doneSoFar(input: BriefInput): string {
  const { run, earlier } = input;
  const chosen = new Set(earlier.slice(0, MAX_LISTED));
  const lines = run.tasks.filter((task) => chosen.has(task)).map((task) => taskLines(task, input));
  const some = earlier.length > lines.length ? ` (the ${lines.length} nearest of ${earlier.length})` : '';
  const skipped = run.tasks.filter((task) => task.skipped && !task.stale).map(({ address }) => address);
  return paragraphs(
    lines.length > 0 && `Done so far${some}, with what each implementer said:\n${bullets(lines)}`,
    earlier.some(({ work }) => work) &&
      'Work that is not committed yet is in this worktree all the same, and is no part of this change. It may be built on, and its files edited where this task calls for that.',
    notHereYet(input),
    skipped.length > 0 && `Skipped, so their work is not here: task ${someOf(skipped, MAX_SKIPPED)}.`,
  );
}

function notHereYet({ run, task, step }: BriefInput): string {
  const lacking = lackingIn(run, task).slice(-MAX_LISTED);
  if (lacking.length === 0) return '';
  const advice =
    step.role === 'implementer'
      ? 'Do none of their work, and write no stand-in for it. If this task cannot be done without some of it, report that with `--needs` as soon as you know.'
      : 'Do not hold their absence against this change. It is checked again on their work before it is committed.';
  const list = bullets(lacking.map((other) => clip(oneLine(nameOf(other)), 160)));
  return `These earlier tasks are built separately, and their work is not in this worktree yet:\n${list}\n\n${advice}`;
}

function taskLines(task: Task, { evidence }: BriefInput): string {
  const kept = evidence.get(task.key);
  const { files = [], file_count: fileCount = 0 } = kept?.snapshot ?? {};
  const fixed = kept?.rounds.findLast(({ summary, from, to }) => summary && from !== to)?.summary;
  const summary = task.summary ? ` — ${said(clip(task.summary, kept ? 400 : 160))}` : '';
  return [
    clip(oneLine(nameOf(task)), 160) + (task.work ? ' (not committed yet)' : '') + summary,
    fixed && fixed !== task.summary && `After its last fix round: ${said(clip(fixed, 300))}`,
    fileCount > 0 && `Files: ${fileList(files.slice(0, MAX_FILES), fileCount)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
