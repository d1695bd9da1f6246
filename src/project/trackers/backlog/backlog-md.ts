import { join } from 'node:path';
import { placeWithin } from '../../../system/within.ts';
import { editTextFile } from '../editing/text-file.ts';
import { filesIn } from '../files.ts';
import { whyUnmet } from '../indexed/other-plans.ts';
import type { PlanIndex } from '../indexed/plan-index.ts';
import { type Entry, readIndexedPlan } from '../indexed/read.ts';
import { localStatus } from '../local-markdown/tasks.ts';
import type { Files, Marking, Tracker } from '../tracker.ts';
import { Board } from './board.ts';
import { type PlannedTask, plannedTasks } from './order.ts';
import { editWithBacklog } from './program.ts';

const FORMAT = 'backlog-md';

/** An index whose tables name tasks of a Backlog.md project. Only a write needs the `backlog` program. */
export const backlogMd: Tracker = {
  format: FORMAT,
  read: (source) => readIndexedPlan(source, FORMAT, listTasks),
  markStarted: (marking) => mark(marking, 'started'),
  markDone: (marking) => mark(marking, 'done'),
};

function listTasks(index: PlanIndex, files: Files): Entry[] {
  const board = new Board(files);
  const tasks = plannedTasks(index, board);
  const ids = new Map(tasks.map(({ key, row }) => [key, row.id]));
  return tasks.map((task) => ({
    row: task.row,
    file: task.card?.file ?? null,
    group: task.phase,
    done: task.row.isStruck || task.card?.isDone || task.card?.location === 'archived',
    dependsOn: [...new Set(task.after)].flatMap((key) => ids.get(key) ?? []),
    holds: [...holdsOf(task, board), ...externalHolds(task, index, files)],
    warnings: warningsAbout(task, index, board),
  }));
}

function holdsOf({ row, card, outside }: PlannedTask, board: Board): string[] {
  if (!card) return [missing(row.id, board)];
  const needsInfo = row.needsInfo || card.file.fields.list('labels').some((label) => /^needs[- _]info$/i.test(label));
  const unmet = [...new Set(outside)].flatMap((id) => {
    const other = board.card(id);
    if (other?.isDone) return [];
    const state = !other ? 'has no file' : other.location === 'archived' ? 'is archived' : 'is not done';
    return [`It depends on ${id}, which is outside this plan and ${state}.`];
  });
  return [...(needsInfo ? ['It is marked needs-info.'] : []), ...unmet];
}

/** Each of a task's `external_deps` is written `topic#id`. */
function externalHolds({ card }: PlannedTask, index: PlanIndex, files: Files): string[] {
  return (card?.file.fields.list('external_deps') ?? []).flatMap((written) => {
    const [topic = '', id] = written.split('#');
    const reason = id ? whyUnmet(index, files, topic, id) : 'it names no task, as "topic#task-5" does.';
    return reason ? [`It depends on ${written}: ${reason}`] : [];
  });
}

function warningsAbout({ row, card, phase }: PlannedTask, { phases }: PlanIndex, board: Board): string[] {
  if (row.isStruck) return [`Task ${row.id} is struck through, so it is not run.`];
  if (!card) return [missing(row.id, board)];
  if (card.location === 'archived') return [`Task ${row.id} is archived, so it is not run.`];
  const status = `"${card.status ?? ''}" in ${card.file.name}`;
  const warnings: string[] = [];
  if (!card.isDone && localStatus(row.status?.text) === 'completed') {
    warnings.push(`Task ${row.id} is "${row.status?.text}" here but ${status}. The file decides, so it is open.`);
  } else if (!card.isDone && !board.column(card.status)) {
    warnings.push(`Task ${row.id} is ${status}, which is not one of ${board.statuses.join(', ')}. It counts as open.`);
  }
  if (phase !== null && phase !== row.phase) {
    warnings.push(`Task ${row.id} has the label phase-${phases[phase]?.id}, so it is built in that phase.`);
  }
  return warnings;
}

function missing(id: string, { folder }: Board): string {
  return `Task ${id} has no file in ${folder}/tasks.`;
}

async function mark(marking: Marking, stage: 'started' | 'done'): Promise<string[]> {
  const { worktree, task } = marking;
  const board = new Board(filesIn(worktree));
  const card = board.card(task.id);
  if (!card) return [];
  const name = placeWithin(worktree, card.file.name);
  // A task that is past Done already stays there.
  const done = (card.isDone && board.column(card.status)) || board.doneStatus;
  const isStarted = card.isDone || board.column(card.status) === board.activeStatus;
  const status = stage === 'done' ? done : isStarted ? null : board.activeStatus;
  if (status !== null && card.location === 'active') {
    const edited = await editWithBacklog(board, card, { status, ticksCriteria: stage === 'done' }, marking);
    editTextFile(join(worktree, name), name, () => edited);
  }
  return [name];
}
