import type { TaskView } from '../client/views/index.ts';
import { farNotes } from '../client/views/index.ts';
import { oneLine } from '../text/printable.ts';
import { firstLine } from '../text/words.ts';
import { verdictLines } from './dialogs/verdict.ts';
import { clamp, wrap } from './frame.ts';
import type { List } from './list.ts';
import { renderRow } from './list-view.ts';
import { pullRequestLines } from './pull-request.ts';
import { currentTask } from './rows.ts';
import type { Size } from './tabs/tab.ts';
import { bold, dim, waiting } from './theme.ts';

const WELCOME = `Nothing is here yet.

Put a plan with headings such as "### Task 1: Add the parser" into docs/plans/, or have one written with klique plan new. It shows up here, and R runs it.

Or press n to start an agent that you direct yourself, on a branch of its own.`;

/** What the pane shows when a plan or a group is selected, or nothing is. */
export function overview(list: List, { width, height }: Size): string[] {
  const row = list.selected;
  if (row?.kind !== 'group' && row?.kind !== 'plan') return list.search ? [] : wrap(WELCOME, width, dim);
  const { plan } = row;
  if (plan.review?.verdict) return verdictLines(plan.review, width, plan.tasks[0]?.is_pass_outdated ?? false);
  const heading =
    row.kind === 'group'
      ? wrap(row.label, width, bold)
      : [
          ...wrap(plan.progress, width, bold),
          ...plan.questions.flatMap(({ id, text }) => wrap(`${id}  ${firstLine(text)}`, width, waiting)),
        ];
  const lines = [
    dim(oneLine(plan.name)),
    ...farNotes(plan).flatMap((note) => wrap(note, width, waiting)),
    ...(plan.goal ? [...wrap(plan.goal, width), ''] : []),
    ...heading,
    ...(list.delivery ? pullRequestLines(list.delivery, width) : []),
  ];
  const tasks = around(row.kind === 'group' ? row.tasks : plan.tasks, currentTask(plan), height - lines.length);
  return [...lines, ...tasks.map((task) => renderRow({ kind: 'task', id: '', parent: '', plan, task }, width, false))];
}

/** As many tasks as there is room for, from just before the current one. */
function around(tasks: TaskView[], current: TaskView | undefined, room: number): TaskView[] {
  const first = clamp(current ? tasks.indexOf(current) - 1 : 0, 0, tasks.length - room);
  return tasks.slice(first, first + room);
}
