import { oneLine } from '../../text/printable.ts';
import { clip, paragraphs, someOf } from '../../text/words.ts';
import { publishingCommands, readCommands } from '../checks/shell-blocks.ts';
import { ShellBudget, unreadCommands } from '../checks/shell-budget.ts';
import { orderWarnings } from '../graph/dependencies.ts';
import { MAX_TASK_LINES, MAX_TASKS, tooManyTasks } from '../limits.ts';
import { scanLines } from '../markdown/scan.ts';
import { blankTask, type Plan, type ReadOptions, type Task, type Warning, warningAt } from '../model.ts';
import { documentsOf } from '../references.ts';
import { filesOf } from '../task/files.ts';
import { checksIn } from './commands.ts';
import { standingOf } from './status.ts';

const MAX_ID_CHARS = 64;
const MAX_TITLE_CHARS = 300;

/** One task of a plan whose tasks are data. Each form gives a list of these, and the rest is shared. */
export interface TaskRecord {
  id: string;
  title: string;
  line: number;
  /** As it is written. Null means open. */
  status: string | null;
  /** The ids of the tasks that must come first. */
  after?: string[];
  /** Lower goes first. Without one, the file's order holds. */
  rank?: number;
  /** What the agent is told, below the title. */
  body?: string;
  files?: string[];
  acceptance?: string[];
  /** Prose that may name commands which show that the task is done. */
  verify?: string[];
  hold?: string;
  toVerify?: string[];
}

export interface RecordList extends Pick<Plan, 'title' | 'goal' | 'topic' | 'header' | 'warnings'> {
  records: TaskRecord[];
}

export function planOfRecords(format: string, { records: written, ...about }: RecordList, options: ReadOptions): Plan {
  const records = written.map((record) => ({ ...record, id: idOf(record.id), after: record.after?.map(idOf) }));
  const plan: Plan = { ...about, format, closing: '', waitsFor: [], groups: [], tasks: [], documents: [] };
  if (records.length > MAX_TASKS) return { ...plan, excess: tooManyTasks(records.length) };
  const warnings = [...about.warnings, ...statusWarnings(records)];
  const uses = new Map<string, number>();
  const budget = new ShellBudget();
  const tasks = new Map<TaskRecord, Task>();
  for (const record of records) {
    const use = (uses.get(record.id) ?? 0) + 1;
    uses.set(record.id, use);
    const address = use === 1 ? record.id : `${record.id}@${use}`;
    if (use > 1) warnings.push(warningAt(record.line, `The id ${record.id} is used again.`, 'Give each task its own.'));
    if (!isLeftOut(record)) tasks.set(record, taskOf(record, address, { options, budget, warnings }));
  }
  linkDependencies(records, tasks, warnings);
  const ranked = [...tasks].sort(([a], [b]) => (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE));
  const ordered = dependenciesFirst(ranked.map(([, task]) => task));
  // The order has been mended, so only a cycle is left to tell of.
  warnings.push(...orderWarnings(ordered).filter(({ isError }) => isError));
  const documents = documentsOf(scanLines(about.header).lines, ordered);
  return { ...plan, tasks: ordered, documents, warnings: warnings.sort((a, b) => a.line - b.line) };
}

/** The title of the task that is made of this record. */
export function recordTitle({ title }: Pick<TaskRecord, 'title'>): string {
  return clip(oneLine(title).trim(), MAX_TITLE_CHARS);
}

/** An id is typed in commands and written in commit trailers, so it is one short word. */
export function idOf(written: string): string {
  return (
    oneLine(written)
      .replace(/[^\p{L}\p{N}_.+-]+/gu, '-')
      .replace(/^[.-]+/, '')
      .slice(0, MAX_ID_CHARS) || '0'
  );
}

function isLeftOut({ title, status }: TaskRecord): boolean {
  return title.trim() === '' || ['dropped', 'postponed'].includes(standingOf(status));
}

function taskOf(
  record: TaskRecord,
  address: string,
  { options, budget, warnings }: { options: ReadOptions; budget: ShellBudget; warnings: Warning[] },
): Task {
  const { id, line, status, files = [], acceptance = [], verify = [], toVerify } = record;
  const title = recordTitle(record);
  const text = paragraphs(`# ${title}`, title !== record.title.trim() && record.title, record.body);
  const standing = standingOf(status);
  const task = blankTask({ id, address, title, line, group: null, done: standing === 'done', text });
  task.hold = task.done ? null : (record.hold ?? (standing === 'waiting' ? `Its status is "${status}".` : null));
  task.files = filesOf(scanLines(['**Files:**', ...files.map((file) => `- ${file}`)].join('\n')).lines);
  task.acceptance = acceptance;
  if (toVerify?.length) task.toVerify = toVerify;
  if (options.shallow) return task;
  budget.nextTask();
  Object.assign(task, checksIn(verify, title, budget, options));
  task.outward = publishingCommands(readCommands(scanLines(text).lines.slice(0, MAX_TASK_LINES), budget));
  if (budget.isExceeded) warnings.push(unreadCommands(task));
  return task;
}

/** One warning for each kind, since a long list may have many. */
function statusWarnings(records: readonly TaskRecord[]): Warning[] {
  const about = (isMeant: (record: TaskRecord) => boolean, lead: string, cure: string) => {
    const meant = records.filter(isMeant);
    const names = meant.map(({ id, title, status }) => `${id} (${title.trim() ? clip(status ?? '', 40) : 'no text'})`);
    return meant[0] ? [warningAt(meant[0].line, `${lead}: ${someOf(names, 10)}.`, cure)] : [];
  };
  const isUnknown = (record: TaskRecord) => !isLeftOut(record) && standingOf(record.status) === 'unknown';
  return [
    ...about(isLeftOut, 'These tasks are left out', 'To have one built, give it a text and the status "pending".'),
    ...about(isUnknown, 'These tasks have an unknown status, and count as open', 'Write "pending" or "done".'),
  ];
}

function linkDependencies(records: readonly TaskRecord[], tasks: Map<TaskRecord, Task>, warnings: Warning[]): void {
  const byId = new Map(records.toReversed().map((record) => [record.id.toLowerCase(), record]));
  for (const [record, task] of tasks) {
    const needs = new Set<string>();
    for (const id of record.after ?? []) {
      // "3.2" may be a subtask, which is built with task 3.
      const other = byId.get(id.toLowerCase()) ?? byId.get(id.toLowerCase().replace(/\.\d+$/, ''));
      const built = other && tasks.get(other);
      if (other === record) continue;
      if (built) needs.add(built.address);
      else if (task.done) continue;
      else if (other && standingOf(other.status) === 'postponed') {
        task.hold ??= `It depends on task ${other.id}, whose status is "${other.status}".`;
      } else {
        const message = `Task ${task.id} depends on ${id}, which is no task to be built here.`;
        warnings.push(warningAt(task.line, message, 'Correct the id, or remove the dependency.'));
      }
    }
    task.dependsOn = [...needs];
  }
}

/** Keeps the order, but lets a task wait for those that it depends on. Status plays no part, so the order lasts. */
function dependenciesFirst(tasks: readonly Task[]): Task[] {
  const waiting = tasks.map((task) => ({ task, unmet: task.dependsOn.length }));
  const dependants = new Map<string, typeof waiting>(tasks.map(({ address }) => [address, []]));
  for (const entry of waiting) for (const address of entry.task.dependsOn) dependants.get(address)?.push(entry);
  const placed: Task[] = [];
  while (waiting.length > 0) {
    // In a cycle none is ready, and the first goes.
    const ready = waiting.findIndex(({ unmet }) => unmet === 0);
    for (const { task } of waiting.splice(Math.max(ready, 0), 1)) {
      placed.push(task);
      for (const dependant of dependants.get(task.address) ?? []) dependant.unmet--;
    }
  }
  return placed;
}
