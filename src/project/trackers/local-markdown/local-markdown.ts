import { isAbsolute, join } from 'node:path';
import { placeWithin } from '../../../system/within.ts';
import { splice } from '../../../text/offsets.ts';
import { FrontMatter } from '../editing/front-matter.ts';
import { editTextFile } from '../editing/text-file.ts';
import { filesIn } from '../files.ts';
import { type PlanIndex, readIndex } from '../indexed/plan-index.ts';
import { type Entry, readIndexedPlan } from '../indexed/read.ts';
import type { Cell } from '../indexed/task-table.ts';
import type { Files, Marking, Tracker } from '../tracker.ts';
import { type LocalTask, localStatus, readLocalTasks, taskFileFinder, taskFolders } from './tasks.ts';

const FORMAT = 'local-markdown';
const COMPLETED = 'completed';

/** An index with a table of tasks for each phase, and one file for each task in a folder beside it. */
export const localMarkdown: Tracker = {
  format: FORMAT,
  read: (source) => readIndexedPlan(source, FORMAT, listTasks),
  // The format has no status for work under way.
  markStarted: async (marking) => findOwnedFiles(marking).owned,
  async markDone(marking) {
    const { worktree } = marking;
    const { index, file, owned } = findOwnedFiles(marking);
    const complete = (name: string, text: string) => new FrontMatter(name, text).set('status', COMPLETED).text;
    if (file) editTextFile(join(worktree, file), file, (text) => complete(file, text ?? ''));
    if (index) editTextFile(join(worktree, index), index, (text) => text && withRowCompleted(text, marking));
    return owned;
  },
};

function listTasks(index: PlanIndex, files: Files): Entry[] {
  const tasks = readLocalTasks(index, files);
  const byId = new Map(tasks.map((task) => [task.row.id.toLowerCase(), task]));
  const [folder] = taskFolders(index.name, index.topic);
  return tasks.map((task) => {
    const { row, file, isClosed } = task;
    const missing = file ? [] : [`Task ${row.id} has no file at ${folder}/${row.id}.md.`];
    const holds = [...missing];
    if (file && !file.body.trim()) holds.push(`${file.name} does not say what to build.`);
    if (row.needsInfo) holds.push(`The plan marks it [needs-info]${detailOf(row.edgeCases)}.`);
    const dependsOn: string[] = [];
    for (const id of ['depends_on', 'dependencies'].flatMap((key) => file?.fields.list(key) ?? [])) {
      const other = byId.get(id.toLowerCase());
      if (!other) holds.push(`It depends on ${id}, which is not in this plan.`);
      else if (other.row.line < row.line) dependsOn.push(other.row.id);
      else if (!other.isClosed) holds.push(`It depends on ${id}, which is not done and does not come before it.`);
    }
    const warnings = [...missing, ...warningsAbout(task)];
    return { row, file, group: row.phase, done: isClosed, dependsOn, holds, warnings };
  });
}

function detailOf(edgeCases: string): string {
  const detail = edgeCases.replace(/\[needs[- _]info\]/i, '').trim();
  return detail && `: ${detail.replace(/\.$/, '')}`;
}

function warningsAbout({ row, file, inTable, inFile, isClosed }: LocalTask): string[] {
  const [cell, field] = [row.status?.text ?? '', file?.fields.text('status') ?? ''];
  const ownId = file?.fields.text('id') ?? row.id;
  const warnings =
    ownId.toLowerCase() === row.id.toLowerCase() ? [] : [`${file?.name} has the id ${ownId}, not ${row.id}.`];
  if (inTable === 'dropped' || inFile === 'dropped') {
    warnings.push(`Task ${row.id} is cancelled or skipped, so it is not run.`);
  } else if (isClosed && file && inTable !== inFile) {
    const both = `"${cell}" here but "${field}" in ${file.name}`;
    warnings.push(`Task ${row.id} is ${both}. It counts as done until both are open.`);
  } else if (inTable === 'unknown' || inFile === 'unknown') {
    const status = inTable === 'unknown' ? cell : field;
    warnings.push(`Task ${row.id} has the unknown status "${status}", which counts as open.`);
  }
  return warnings;
}

/** The index, if it lists the task, and the task's file, as the worktree has them. */
function findOwnedFiles({ worktree, name, plan, task }: Marking) {
  if (isAbsolute(name)) return { index: null, file: null, owned: [] };
  const files = filesIn(worktree);
  const text = files.read(name);
  const isListed = text !== null && readIndex(name, text).rows.some(({ id }) => isSame(id, task.id));
  const found = taskFileFinder(taskFolders(name, plan.topic), files)(task.id);
  const index = isListed ? placeWithin(worktree, name) : null;
  const file = found && placeWithin(worktree, found.name);
  return { index, file, owned: [file, index].filter((path) => path !== null) };
}

function withRowCompleted(text: string, marking: Marking): string {
  const index = readIndex(marking.name, text);
  const row = index.rows.find(({ id }) => isSame(id, marking.task.id));
  if (!row) return text;
  const boxes = row.phase !== null && endsPhase(index, row.phase, marking) ? index.phases[row.phase]?.openBoxes : [];
  // A tick keeps the length, so the cell stays where it was found.
  const ticked = (boxes ?? []).reduce((result, at) => splice(result, at, at + 1, 'x'), text);
  return row.status && localStatus(row.status.text) !== COMPLETED ? withCellCompleted(ticked, row.status) : ticked;
}

/** Takes up spare padding, so that an aligned table stays aligned. */
function withCellCompleted(text: string, { text: old, start, end }: Cell): string {
  const content = /^[`*]*[\p{L} _-]+[`*]*$/u.test(old) ? old.replace(/[\p{L} _-]+/u, COMPLETED) : COMPLETED;
  const growth = Math.max(content.length - old.length, 0);
  const spare = /^ *(?= )/.exec(text.slice(end, end + growth + 1))?.[0].length ?? 0;
  return splice(text, start, end + spare, content);
}

/** Whether the phase is now done. The checkout may have tasks that the branch lacks, and the branch more progress. */
function endsPhase(index: PlanIndex, phase: number, { worktree, plan, task }: Marking): boolean {
  const closedHere = readLocalTasks(index, filesIn(worktree)).flatMap(({ row, isClosed }) => (isClosed ? row : []));
  const closed = [task, ...plan.tasks.filter(({ done }) => done), ...closedHere];
  const closedIds = new Set(closed.map(({ id }) => id.toLowerCase()));
  const inPlan = plan.tasks.filter(({ group }) => group === task.group);
  const inIndex = index.rows.filter((row) => row.phase === phase);
  return [...inPlan, ...inIndex].every(({ id }) => closedIds.has(id.toLowerCase()));
}

function isSame(id: string, other: string): boolean {
  return id.toLowerCase() === other.toLowerCase();
}
